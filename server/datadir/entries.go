package datadir

const (
	// PublisherKey is the entry that holds an author's signing key, where no plugin can reach it.
	PublisherKey = "publisher.key"
	// Lock is the entry that Claim locks.
	Lock = lock
)
