// Command tlsproxy gives tests in other languages the stand-in proxy. It prints its URL, sends
// every request to one plain HTTP backend with the Host header kept, and exits when stdin closes.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http/httputil"
	"net/url"
	"os"

	"plughost/e2e/standin"
)

func main() {
	backend := flag.String("backend", "", "URL of the backend")
	caFile := flag.String("ca", "", "file to write the certificate authority to")
	flag.Parse()
	target, err := url.Parse(*backend)
	if err != nil {
		log.Fatal(err)
	}
	proxy, err := standin.StartProxy(httputil.NewSingleHostReverseProxy(target))
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(*caFile, proxy.CA, 0o600); err != nil {
		log.Fatal(err)
	}
	fmt.Println(proxy.URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
}
