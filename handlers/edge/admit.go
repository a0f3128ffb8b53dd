package edge

import (
	"io"
	"net/http"

	"plughost/domain/permission"
)

// Admission is a request's place among those that its token has open.
type Admission struct {
	token *permission.Token
	lane  permission.Lane
	held  int64
	// unannounced is set for a body of unknown length.
	unannounced *meteredBody
}

// Admit counts a request against its token before its body, of at most limit bytes, is read. Leave must follow a success.
func Admit(r *http.Request, token *permission.Token, lane permission.Lane, limit int64) (Admission, error) {
	if err := token.Enter(lane); err != nil {
		return Admission{}, err
	}
	admission := Admission{token: token, lane: lane}
	switch {
	case r.ContentLength < 0:
		admission.unannounced = &meteredBody{ReadCloser: r.Body, token: token}
		r.Body = admission.unannounced
	case r.ContentLength <= limit: // A larger one is refused unread.
		admission.held = r.ContentLength
	}
	if err := token.Hold(0, admission.held); err != nil {
		token.Leave(lane)
		return Admission{}, err
	}
	return admission, nil
}

// Leave gives the place up. The zero Admission has none.
func (a Admission) Leave() {
	if a.token == nil {
		return
	}
	if a.unannounced != nil {
		a.held = a.unannounced.held
	}
	a.token.Release(a.held)
	a.token.Leave(a.lane)
}

// meteredBody is charged for as it arrives.
type meteredBody struct {
	io.ReadCloser
	token *permission.Token
	held  int64
}

func (b *meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if refusal := b.token.Hold(b.held, b.held+int64(n)); refusal != nil {
		return 0, refusal
	}
	b.held += int64(n)
	return n, err
}
