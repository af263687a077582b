// Command certgen stands in for kube-webhook-certgen, with the same commands and flags.
//
//	certgen create    makes the Secret, unless it exists
//	certgen patch     replaces the webhooks' bundles with the Secret's CA
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"strings"
	"time"

	"certwire.dev/e2e/internal/pki"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
)

var (
	namespace   = flag.String("namespace", "", "the Secret's namespace")
	secretName  = flag.String("secret-name", "", "the Secret's name")
	hosts       = flag.String("host", "", "the certificate's names, with commas between")
	certName    = flag.String("cert-name", "cert", "the Secret's key for the certificate")
	keyName     = flag.String("key-name", "key", "the Secret's key for the private key")
	webhookName = flag.String("webhook-name", "", "the ValidatingWebhookConfiguration")
	_           = flag.Bool("patch-mutating", false, "accepted, but never done")
)

func main() {
	commands := map[string]func(context.Context, kubernetes.Interface) error{"create": create, "patch": patch}
	if len(os.Args) < 2 || commands[os.Args[1]] == nil || flag.CommandLine.Parse(os.Args[2:]) != nil {
		log.Fatal("usage: certgen create|patch FLAG...")
	}
	client := kubernetes.NewForConfigOrDie(ctrl.GetConfigOrDie())
	// Both Jobs start at once, and trying again here is quicker than a Job's back-off.
	for {
		err := commands[os.Args[1]](context.Background(), client)
		if err == nil {
			return
		}
		log.Print(err)
		time.Sleep(time.Second)
	}
}

func create(ctx context.Context, client kubernetes.Interface) error {
	ca := pki.NewCA("certgen")
	pair := ca.Issue(strings.Split(*hosts, ",")...)
	_, err := client.CoreV1().Secrets(*namespace).Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: *secretName},
		Data:       map[string][]byte{"ca": ca.Cert, *certName: pair.Cert, *keyName: pair.Key},
	}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func patch(ctx context.Context, client kubernetes.Interface) error {
	secret, err := client.CoreV1().Secrets(*namespace).Get(ctx, *secretName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	configs := client.AdmissionregistrationV1().ValidatingWebhookConfigurations()
	config, err := configs.Get(ctx, *webhookName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	for i := range config.Webhooks {
		config.Webhooks[i].ClientConfig.CABundle = secret.Data["ca"]
	}
	_, err = configs.Update(ctx, config, metav1.UpdateOptions{})
	return err
}
