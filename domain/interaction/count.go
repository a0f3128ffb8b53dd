package interaction

// Open returns how many cards, of all users, have not ended.
func (b *Board) Open() (count int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, posting := range b.postings {
		if !posting.card.Terminal {
			count++
		}
	}
	return count
}
