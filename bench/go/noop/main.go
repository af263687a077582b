// Command noop is the least that a KRM function written on kyaml can cost: it reads, changes nothing and writes.
package main

import (
	"log"
	"os"

	"sigs.k8s.io/kustomize/kyaml/kio"
)

func main() {
	stream := &kio.ByteReadWriter{Reader: os.Stdin, Writer: os.Stdout}
	items, err := stream.Read()
	if err != nil {
		log.Fatal(err)
	}
	if err := stream.Write(items); err != nil {
		log.Fatal(err)
	}
}
