package bench

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"text/tabwriter"
	"time"

	"plughost/e2e/harness"
)

const (
	// serial stands, in a request and its reply, where each call has its own number: no reply can pass for another's.
	serial = "1000000000"
	// heat is how long one contestant runs before the next has its turn.
	heat = 250 * time.Millisecond
)

var calls atomic.Int64

// numbered is a client's own copy of an exchange.
type numbered struct {
	exchange
	places [][]byte
}

func number(e exchange) *numbered {
	e.request, e.want = bytes.Clone(e.request), bytes.Clone(e.want)
	n := &numbered{exchange: e}
	for _, rest := range [][]byte{e.request, e.want} {
		for at := bytes.Index(rest, []byte(serial)); at >= 0; at = bytes.Index(rest, []byte(serial)) {
			n.places, rest = append(n.places, rest[at:at+len(serial)]), rest[at+len(serial):]
		}
	}
	return n
}

func (n *numbered) next() exchange {
	var space [len(serial)]byte
	digits := strconv.AppendInt(space[:0], 2_000_000_000+calls.Add(1), 10)
	for _, place := range n.places {
		copy(place, digits)
	}
	return n.exchange
}

// load has each client make one call after another for that long, and returns the rate and every call's time.
func load(b *testing.B, e exchange, clients int, length time.Duration) (perSecond float64, times []time.Duration) {
	samples := make([][]time.Duration, clients)
	var ready, running sync.WaitGroup
	var began time.Time
	start := make(chan struct{})
	ready.Add(clients)
	for i := range clients {
		c, call := dialAddress(b, e.address), number(e)
		running.Go(func() {
			defer c.Close()
			err := c.do(call.next())
			ready.Done()
			<-start
			for now := time.Now(); err == nil && now.Sub(began) < length; {
				sent := now
				err, now = c.do(call.next()), time.Now()
				samples[i] = append(samples[i], now.Sub(sent))
			}
			if err != nil {
				b.Error(err)
			}
		})
	}
	ready.Wait()
	began = time.Now()
	close(start)
	running.Wait()
	if times = slices.Concat(samples...); b.Failed() {
		b.FailNow()
	}
	return float64(len(times)) / time.Since(began).Seconds(), times
}

type contestant struct {
	name string
	exchange
}

// race gives each contestant one heat per iteration, in an order that turns, and prints the medians and
// how many times as fast the first contestant is.
func race(b *testing.B, clients int, contestants []contestant) {
	rates, times := make([][]float64, len(contestants)), make([][]time.Duration, len(contestants))
	for _, c := range contestants {
		load(b, c.exchange, clients, 2*heat) // A JIT compiler needs this.
	}
	for round := 0; b.Loop(); round++ {
		for turn := range contestants {
			i := (round + turn) % len(contestants)
			rate, samples := load(b, contestants[i].exchange, clients, heat)
			rates[i], times[i] = append(rates[i], rate), append(times[i], samples...)
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\n%s\tcalls/s\tleast\tmost\tp50 ms\tp99 ms\t%s to it\t\n", b.Name(), contestants[0].name)
	for i, c := range contestants {
		fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.0f\t%.2f\t%.2f\t%.2f\t\n", c.name, percentile(rates[i], 50), percentile(rates[i], 0), percentile(rates[i], 100),
			inMilliseconds(percentile(times[i], 50)), inMilliseconds(percentile(times[i], 99)), percentile(rates[0], 50)/percentile(rates[i], 50))
	}
	harness.Must(b, table.Flush())
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(percentile(rates[0], 50), "calls/s")
}

// raceEach runs a race for each payload, with one client and with 32.
func raceEach(b *testing.B, payloads []payload, enter func(b *testing.B, p payload) []contestant) {
	for _, p := range payloads {
		for _, clients := range []int{1, 32} {
			b.Run(fmt.Sprintf("%s/clients=%d", p.name, clients), func(b *testing.B) { race(b, clients, enter(b, p)) })
		}
	}
}
