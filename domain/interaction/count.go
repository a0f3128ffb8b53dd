package interaction

// Open returns how many cards, of all users on this node, have not ended.
func (b *Board) Open() (count int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for user := range b.desks {
		count += len(b.open(user))
	}
	return count
}
