package ghost

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/format/jsondoc"
	"plughost/domain/format/pack"
	"plughost/domain/plugin"
)

const (
	signatureFile     = "cindy-signatures.json"
	maxSignatureBytes = 64 << 10
	signatureSchema   = 1
	keyIDBytes        = 16
)

// signed is what the publisher signs. A reviewer's countersignature is not read: this host has no
// registry of keys, so it could prove nothing.
type signed struct {
	Statement statement `json:"statement"`
	Publisher publisher `json:"publisher"`
}

type statement struct {
	SchemaVersion int          `json:"schemaVersion"`
	GhostID       string       `json:"ghostId"`
	GhostVersion  string       `json:"ghostVersion"`
	Files         []signedFile `json:"files"`
}

type signedFile struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	Bytes  int64  `json:"bytes"`
}

type publisher struct {
	Algorithm string `json:"algorithm"`
	KeyID     string `json:"keyId"`
	Name      string `json:"name"`
	PublicKey string `json:"publicKey"`
	Signature string `json:"signature,omitzero"`
}

func checkSignature(pkg *pack.Package, m *plugin.Manifest) (plugin.Signature, error) {
	if _, err := fs.Stat(pkg, signatureFile); errors.Is(err, fs.ErrNotExist) {
		return plugin.Signature{}, nil
	}
	var report jsondoc.Report
	s, err := readSigned(pkg)
	switch {
	case err != nil:
		report.Filef(signatureFile, "%v", err)
	case s.Statement.GhostID != m.ID || s.Statement.GhostVersion != m.Version:
		report.Filef(signatureFile, "was made for %s %s, not for this plugin and version",
			jsondoc.Printable(s.Statement.GhostID), jsondoc.Printable(s.Statement.GhostVersion))
	default:
		if err := s.Statement.compare(pkg, &report); err != nil {
			return plugin.Signature{}, err
		}
	}
	if err := report.Err(plugin.CodePackageInvalid, "The package's signature is not valid"); err != nil {
		return plugin.Signature{}, err
	}
	return plugin.Signature{Signed: true, Publisher: s.Publisher.Name, KeyID: s.Publisher.KeyID}, nil
}

// readSigned returns the contents of the signature file if its own key signed them.
func readSigned(fsys fs.FS) (signed, error) {
	text, err := jsondoc.ReadText(fsys, signatureFile, maxSignatureBytes)
	if err != nil {
		return signed{}, err
	}
	var file struct {
		SchemaVersion int `json:"schemaVersion"`
		signed
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return signed{}, fmt.Errorf("is not a signature file: %s", jsondoc.Printable(err.Error()))
	}
	if file.SchemaVersion != signatureSchema || file.Statement.SchemaVersion != signatureSchema {
		return signed{}, fmt.Errorf("must have schemaVersion %d, at the top and in its statement", signatureSchema)
	}
	if name := file.Publisher.Name; strings.TrimSpace(name) == "" || jsondoc.Chars(name) > maxLabelChars {
		return signed{}, fmt.Errorf("must name its publisher in 1 to %d characters", maxLabelChars)
	}
	return file.signed, file.verify()
}

func (s signed) verify() error {
	key, err := s.Publisher.key()
	if err != nil {
		return err
	}
	signature, err := base64.StdEncoding.DecodeString(s.Publisher.Signature)
	if err != nil {
		return errors.New("has a signature that is not base64")
	}
	s.Publisher.Signature = ""
	// With sorted keys and minimal escapes, this is the format's canonical JSON.
	encoded, err := json.Marshal(s)
	payload := jsontext.Value(encoded)
	if err != nil || payload.Canonicalize() != nil || !ed25519.Verify(key, payload, signature) {
		return errors.New("has a signature that does not match its statement and publisher")
	}
	return nil
}

func (p publisher) key() (ed25519.PublicKey, error) {
	errKey := errors.New("must have an ed25519 public key, as SPKI in base64")
	der, err := base64.StdEncoding.DecodeString(p.PublicKey)
	if err != nil || p.Algorithm != "ed25519" {
		return nil, errKey
	}
	parsed, err := x509.ParsePKIXPublicKey(der)
	key, isEd25519 := parsed.(ed25519.PublicKey)
	if err != nil || !isEd25519 {
		return nil, errKey
	}
	if sum := sha256.Sum256(der); p.KeyID != "ed25519:"+hex.EncodeToString(sum[:keyIDBytes]) {
		return nil, errors.New("has a keyId that is not the id of its public key")
	}
	return key, nil
}

// compare records each file that was added, changed or removed after signing. The order of the list is
// signed as written and says nothing about the files, so it is not compared.
func (s statement) compare(pkg *pack.Package, report *jsondoc.Report) error {
	listed := map[string]signedFile{}
	for _, file := range s.Files {
		if _, repeated := listed[file.Path]; repeated {
			report.Filef(signatureFile, "lists %s twice", jsondoc.Printable(file.Path))
		}
		listed[file.Path] = file
	}
	for _, file := range pkg.Files() {
		if file.Path == signatureFile {
			continue
		}
		sum, err := pkg.Sum(file.Path)
		if err != nil {
			return err
		}
		if want, covered := listed[file.Path]; !covered {
			report.Filef(file.Path, "was added after the package was signed")
		} else if want.SHA256 != sum || want.Bytes != file.Size {
			report.Filef(file.Path, "was changed after the package was signed")
		}
		delete(listed, file.Path)
	}
	for _, path := range slices.Sorted(maps.Keys(listed)) {
		if !pack.IsLitter(path) {
			report.Filef(jsondoc.Printable(path), "was signed but is not in the package")
		}
	}
	return nil
}
