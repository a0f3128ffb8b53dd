package files

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTicketsExpireAndTheOldestGivesWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var book tickets
		holder, neighbour := Holder{"ada", "a"}, Holder{"grace", "a"}
		oldest, kept := book.issue(holder, 1), book.issue(neighbour, 2)
		for range maxTickets {
			book.issue(holder, 3)
		}
		time.Sleep(ticketLifetime - time.Second)
		if book.find(holder, oldest) != nil || book.find(holder, kept) != nil || book.find(neighbour, kept) != 2 {
			t.Fatal("a ticket is missing, foreign or past the bound")
		}
		time.Sleep(2 * time.Second)
		if book.find(neighbour, kept) != nil || len(book.held) != 0 {
			t.Fatal("a ticket outlived its time")
		}
	})
}

func TestASaveTicketStopsAtItsBytes(t *testing.T) {
	ticket := &SaveTicket{}
	ticket.bytes.Store(maxSaveBytes - 3)
	if _, err := io.ReadAll(&chargedReader{Reader: strings.NewReader("123"), ticket: ticket}); err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadAll(&chargedReader{Reader: strings.NewReader("4"), ticket: ticket}); !errors.Is(err, errSaveTicketUsed) {
		t.Fatalf("a byte past the limit gave %v", err)
	}
}
