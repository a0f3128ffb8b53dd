package masterkey

// service is the name under which the system's keychain lists the keys.
const service = "plughost"

// Keychain keeps secrets by account. Get returns fs.ErrNotExist for an account that it does not have.
type Keychain interface {
	Get(account string) (string, error)
	Set(account, secret string) error
	Delete(account string) error
}
