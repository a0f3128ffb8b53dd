// Command idp gives tests in other languages the stand-in OpenID provider. It prints a line of JSON
// with the environment that a host needs to use it, and exits when stdin closes.
package main

import (
	"encoding/json"
	"io"
	"os"

	"plughost/e2e/standin/idp"
)

func main() {
	_ = json.NewEncoder(os.Stdout).Encode(map[string]string{
		"PLUGHOST_OIDC_ISSUER": idp.Start().URL, "PLUGHOST_OIDC_CLIENT_ID": idp.ClientID, "PLUGHOST_OIDC_CLIENT_SECRET": idp.ClientSecret,
	})
	_, _ = io.Copy(io.Discard, os.Stdin)
}
