package call

import (
	"testing"

	"plughost/domain/plugin"
)

func TestAToolKeepsTheFingerprintThatItsGrantsWereStoredWith(t *testing.T) {
	const stored = "4bb206651d08f35f4fb498e37845484db125bf72830409532eb01923eeba7d0e"
	tool := &plugin.Tool{Name: "echo", Description: "Says \"é\".\n", Parameters: []byte(`{"type":"object"}`)}
	if got := toolRight(plugin.LocalUser, &plugin.Plugin{}, tool).Fingerprint; got != stored {
		t.Errorf("got %s, want %s", got, stored)
	}
}
