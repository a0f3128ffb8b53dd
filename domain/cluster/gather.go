package cluster

import (
	"context"
	"sync"
	"time"
)

// gatherPatience keeps a node that hangs, and is not yet known to have gone, from holding up what the others know.
const gatherPatience = 2 * time.Second

// Gather asks every other node directly, all at once, and returns the answers that came in time, in no order.
// A nil link has no others.
func (q Question[Q, A]) Gather(ctx context.Context, link Link, question Q) (answers []A) {
	if link == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, gatherPatience)
	defer cancel()
	var mu sync.Mutex
	var asking sync.WaitGroup
	for _, node := range link.Others() {
		asking.Go(func() {
			if answer, err := q.AskDirectly(ctx, link, node, question); err == nil {
				mu.Lock()
				defer mu.Unlock()
				answers = append(answers, answer)
			}
		})
	}
	asking.Wait()
	return answers
}
