package format_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"plughost/domain/plugin"
)

const publisherName = "R&D <研究>\u2028"

// signedPackage spells out the canonical JSON, so that it does not share the product's encoder.
func signedPackage(t *testing.T, version string) (files fstest.MapFS, keyID string) {
	files = alone(minimal)
	files["README"], files[".DS_Store"] = file("hello"), file("litter")
	var listed []string
	for _, name := range []string{".DS_Store", "ghost.json", "main.js", "README"} {
		data := files[name].Data
		listed = append(listed, fmt.Sprintf(`{"bytes":%d,"path":%q,"sha256":"%x"}`, len(data), name, sha256.Sum256(data)))
	}
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	der, err := x509.MarshalPKIXPublicKey(key.Public())
	check(t, err)
	keyID = fmt.Sprintf("ed25519:%.16x", sha256.Sum256(der))
	statement := fmt.Sprintf(`{"files":[%s],"ghostId":"echo","ghostVersion":%q,"schemaVersion":1}`, strings.Join(listed, ","), version)
	publisher := fmt.Sprintf(`"algorithm":"ed25519","keyId":%q,"name":"%s","publicKey":%q`, keyID, publisherName, base64.StdEncoding.EncodeToString(der))
	signature := ed25519.Sign(key, []byte(`{"publisher":{`+publisher+`},"statement":`+statement+`}`))
	files["cindy-signatures.json"] = file(fmt.Sprintf(`{"schemaVersion": 1, "statement": %s, "publisher": {"signature": %q, %s}, "review": {}}`,
		statement, base64.StdEncoding.EncodeToString(signature), publisher))
	return files, keyID
}

func TestValidSignatureNamesThePublisher(t *testing.T) {
	files, keyID := signedPackage(t, "1")
	signature, err := checkFolder(t, files)
	check(t, err)
	equal(t, signature, plugin.Signature{Signed: true, Publisher: publisherName, KeyID: keyID})
}

func TestWrongSignatureRefusesThePackage(t *testing.T) {
	edit := func(change string) func(fstest.MapFS) {
		return func(files fstest.MapFS) {
			files["cindy-signatures.json"] = edited(t, files["cindy-signatures.json"], change)
		}
	}
	for want, tamper := range map[string]func(fstest.MapFS){
		"README: was changed":          func(files fstest.MapFS) { files["README"] = file("jello") },
		"extra.js: was added":          func(files fstest.MapFS) { files["extra.js"] = file("") },
		"README: was signed but":       func(files fstest.MapFS) { delete(files, "README") },
		"is not a signature file":      func(files fstest.MapFS) { files["cindy-signatures.json"] = file("") },
		"does not match its statement": edit(`/statement/files/3`),
		"and publisher":                edit(`/publisher/name="Somebody else"`),
		"keyId that is not":            edit(`/publisher/keyId="ed25519:00"`),
		"ed25519 public key":           edit(`/publisher/publicKey="AAAA"`),
		"schemaVersion 1":              edit(`/schemaVersion=2`),
	} {
		files, _ := signedPackage(t, "1")
		tamper(files)
		_, err := checkFolder(t, files)
		wantProblems(t, err, plugin.CodePackageInvalid, want)
	}
	files, _ := signedPackage(t, "2")
	_, err := checkFolder(t, files)
	wantProblems(t, err, plugin.CodePackageInvalid, "was made for echo 2")
}
