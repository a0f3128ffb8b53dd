package pglink

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"github.com/go-json-experiment/json"

	"plughost/domain/cluster"
)

const (
	// maxFragment leaves room for the sender's name in the 8000 bytes of a notification.
	maxFragment = 7900
	// The marks after the sender's name say whether more of the batch follows.
	markMore, markLast = "+", "."
	keySize            = 32
)

// deriveKey gives each purpose a key of its own.
func deriveKey(secret, salt []byte, purpose string) ([]byte, error) {
	return hkdf.Key(sha256.New, secret, salt, "plughost "+purpose, keySize)
}

// sealer turns a batch into the payloads of notifications: the sender, a mark, and a fragment of the base64 of the
// AES-256-GCM ciphertext of its JSON. Each sender has its own key, which random nonces would take decades to wear out.
type sealer struct{ secret []byte }

func (s sealer) aeadOf(sender cluster.Node) (cipher.AEAD, error) {
	key, err := deriveKey(s.secret, []byte(sender), "messages")
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (s sealer) seal(sender cluster.Node, batch []envelope) ([]string, error) {
	aead, err := s.aeadOf(sender)
	if err != nil {
		return nil, err
	}
	plaintext, err := json.Marshal(batch)
	if err != nil {
		return nil, err
	}
	fragments := slices.Collect(slices.Chunk(base64.StdEncoding.AppendEncode(nil, aead.Seal(nil, nil, plaintext, nil)), maxFragment))
	payloads := make([]string, len(fragments))
	for i, fragment := range fragments {
		mark := markMore
		if i == len(fragments)-1 {
			mark = markLast
		}
		payloads[i] = string(sender) + " " + mark + string(fragment)
	}
	return payloads, nil
}

// open takes the fragments, joined.
func (s sealer) open(sender cluster.Node, text []byte) (batch []envelope, err error) {
	aead, err := s.aeadOf(sender)
	if err == nil {
		text, err = base64.StdEncoding.AppendDecode(nil, text)
	}
	if err == nil {
		text, err = aead.Open(nil, nil, text, nil)
	}
	if err == nil {
		err = json.Unmarshal(text, &batch)
	}
	return batch, err
}
