// Package pods cuts real servers over on a real node, under traffic. Start it with ./run.
package pods

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/figures"
	"certwire.dev/e2e/internal/gitops"
)

func TestMain(m *testing.M) {
	if os.Getenv("SUBJECTS") == "" {
		fmt.Fprintln(os.Stderr, "SUBJECTS is not set: start these tests with make cluster")
		os.Exit(2)
	}
	m.Run()
	figures.Print()
}

func TestPods(t *testing.T) {
	c := cluster.StartWithNode(t)
	flux := gitops.StartFlux(t, c)
	streams, repositories := chosen(slices.Concat(streamSubjects, statusSubjects)), chosen(repositorySubjects)
	loadImages(t, c, slices.Concat(streams, repositories))
	statusLogin = c.LoginWith(t, statusRole(t))

	for _, s := range streams {
		for _, each := range s.beforeCertManager {
			t.Run("no-cert-manager/"+s.name+"/"+each.name, func(t *testing.T) {
				c.StartKubelet(t)
				run(t, flux, s, each)
			})
		}
	}
	c.InstallCertManagerAPI(t)
	c.StartController(t)

	// A pod sees a changed Secret up to a minute late, as it does on a real cluster.
	t.Run("default-sync", func(t *testing.T) {
		c.StartKubelet(t)
		runTogether(t, flux, repositories)
	})
	// These wait for many renewals.
	t.Run("quick-sync", func(t *testing.T) {
		c.StartKubelet(t, "syncFrequency: 5s")
		t.Run("together", func(t *testing.T) { runTogether(t, flux, streams) })
		// There is one cainjector, so the scenarios that stop it take turns.
		for _, s := range streams {
			for _, each := range s.inTurn {
				t.Run("in-turn/"+s.name+"/"+each.name, func(t *testing.T) { run(t, flux, s, each) })
			}
		}
	})
}

func chosen(subjects []subject) []subject {
	return slices.DeleteFunc(subjects, func(s subject) bool {
		return !slices.Contains(strings.Fields(os.Getenv("SUBJECTS")), s.name)
	})
}

func runTogether(t *testing.T, flux *gitops.Flux, subjects []subject) {
	flux.StartInjector(t)
	for _, s := range subjects {
		t.Run(s.name, func(t *testing.T) {
			if !s.alone {
				t.Parallel()
			}
			if s.controllers != nil {
				s.controllers(flux.Cluster, t)
			}
			for _, each := range s.scenarios {
				t.Run(each.name, func(t *testing.T) {
					if s.namespace == "" {
						t.Parallel()
					}
					run(t, flux, s, each)
				})
			}
		})
	}
}

func run(t *testing.T, flux *gitops.Flux, s subject, scenario scenario) {
	in := newInstall(t, flux, s)
	in.via = scenario.via(in)
	defer in.remove()
	scenario.steps(in)
}

// loadImages loads each program once, under the name and tag that the installs ask for.
func loadImages(t *testing.T, c *cluster.Cluster, subjects []subject) {
	programs := map[program]bool{}
	for _, s := range subjects {
		for _, p := range s.programs {
			if !strings.Contains(p.image, ":") {
				p.image = string(regexp.MustCompile(regexp.QuoteMeta(p.image) + `:[\w.-]+`).Find(s.input(t, "any")))
			}
			programs[p] = true
		}
	}
	for p := range programs {
		c.LoadImage(t, p.image, p.name, p.entrypoint)
	}
}
