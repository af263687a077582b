package node

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	listers "k8s.io/client-go/listers/core/v1"
)

// files maps VOLUME/PATH to content. A value is replaced whole and never edited, as kubelet swaps a volume.
type files map[string][]byte

type pod struct {
	template   *corev1.PodTemplateSpec
	files      files
	atStart    files
	started    time.Time
	staleSince time.Time
	mountError error
}

// syncVolumes follows kubelet: a volume that cannot be made holds a new pod back and leaves a running one as it is.
func (p *pod) syncVolumes(secrets listers.SecretNamespaceLister, due func(since time.Time) bool) {
	var fresh files
	fresh, p.mountError = project(p.template.Spec.Volumes, secrets)
	switch {
	case p.mountError != nil || p.files != nil && maps.EqualFunc(fresh, p.files, bytes.Equal):
		p.staleSince = time.Time{}
	case p.files == nil:
		p.files, p.atStart, p.started = fresh, fresh, time.Now()
	case p.staleSince.IsZero():
		p.staleSince = time.Now()
	case due(p.staleSince):
		p.files, p.staleSince = fresh, time.Time{}
	}
}

func project(volumes []corev1.Volume, secrets listers.SecretNamespaceLister) (files, error) {
	projected := files{}
	for _, volume := range volumes {
		for _, source := range secretSources(volume) {
			optional := source.Optional != nil && *source.Optional
			secret, err := secrets.Get(source.Name)
			if err != nil {
				if optional {
					continue
				}
				return nil, err
			}
			if len(source.Items) == 0 {
				for key, content := range secret.Data {
					projected[path.Join(volume.Name, key)] = content
				}
			}
			for _, item := range source.Items {
				if content, found := secret.Data[item.Key]; found {
					projected[path.Join(volume.Name, item.Path)] = content
				} else if !optional {
					return nil, fmt.Errorf("secret %q has no key %q", source.Name, item.Key)
				}
			}
		}
	}
	return projected, nil
}

func secretSources(volume corev1.Volume) (sources []corev1.SecretProjection) {
	if secret := volume.Secret; secret != nil {
		name := corev1.LocalObjectReference{Name: secret.SecretName}
		sources = append(sources, corev1.SecretProjection{LocalObjectReference: name, Items: secret.Items, Optional: secret.Optional})
	}
	if volume.Projected != nil {
		for _, source := range volume.Projected.Sources {
			if source.Secret != nil {
				sources = append(sources, *source.Secret)
			}
		}
	}
	return sources
}

// open reads a path as a container sees it: through the innermost mount, and never refreshed under a subPath.
func (p *pod) open(container *corev1.Container, name string) ([]byte, error) {
	var mount corev1.VolumeMount
	var inside string
	for _, each := range container.VolumeMounts {
		rest, under := strings.CutPrefix(path.Clean(name)+"/", path.Clean(each.MountPath)+"/")
		if under && len(each.MountPath) > len(mount.MountPath) {
			mount, inside = each, rest
		}
	}
	visible := p.files
	if mount.SubPath != "" {
		visible = p.atStart
	}
	content, found := visible[path.Join(mount.Name, mount.SubPath, inside)]
	if !found {
		return nil, fmt.Errorf("container %s: open %s: no such file", container.Name, name)
	}
	return content, nil
}
