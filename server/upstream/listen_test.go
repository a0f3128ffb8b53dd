package upstream

import (
	"fmt"
	"testing"
)

func TestAServerCanCancelASubscriptionButNoCall(t *testing.T) {
	for method, ends := range map[string]bool{methodListen: true, methodCallTool: false} {
		c, x := &connection{}, &exchange{request: request{method: method}, answered: make(chan answer, 1)}
		x.id = c.pending.Add(x)
		c.receive(fmt.Appendf(nil, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, x.id), nil)
		if ended := len(x.answered) == 1; ended != ends || (ended && lasting((<-x.answered).err)) {
			t.Errorf("%s ended: %v; a subscription must, and be opened again", method, ended)
		}
	}
}
