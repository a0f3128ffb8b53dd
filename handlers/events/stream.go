package events

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/coder/websocket"

	"plughost/domain/cluster"
	"plughost/domain/event"
	"plughost/domain/permission"
)

const (
	writeTimeout = 10 * time.Second
	// catchUp is for all the events that were due together, so that a client that only trickles cannot keep a backlog of large ones.
	catchUp = time.Minute
	// pingInterval finds a peer that has vanished, for whom calls would otherwise go on waiting.
	pingInterval = 30 * time.Second
	// lastWords is how long a client that is not reading may hold up the host's stop.
	lastWords = time.Second
)

var (
	errRevoked  = errors.New("the token was revoked")
	errShutOut  = errors.New("the origin is no longer allowed")
	errStopping = errors.New("plughost is stopping")
	errSpoke    = errors.New("this stream takes no messages")
)

// stream is one connection.
type stream struct {
	conn         *websocket.Conn
	authority    *permission.Authority
	peer         follower
	subscription *event.Subscription
	leave        func()
}

// run returns once the connection is closed.
func (s *stream) run(stopping context.Context) {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	// The library cuts the connection, with no close frame, when the context of a read, write or ping ends.
	// So those get wire, and the reasons for an orderly end go to flow.
	wire, cut := context.WithCancel(context.Background())
	defer cut()
	flow, end := context.WithCancelCause(wire)
	defer end(nil)
	defer context.AfterFunc(stopping, func() {
		end(errStopping)
		time.AfterFunc(lastWords, cut)
	})()
	helpers.Go(func() { end(s.listen(wire)) })
	helpers.Go(func() { end(s.watch(flow)) })
	helpers.Go(func() { end(s.ping(flow, wire)) })

	err := s.forward(flow, wire)
	s.leave()
	switch {
	case errors.Is(err, errStopping):
		// The ends of the cards that the stop has cancelled.
		due, _ := s.subscription.Next(flow)
		_ = s.send(flow, wire, due)
		_ = s.conn.Close(websocket.StatusGoingAway, err.Error())
	case errors.Is(err, errRevoked):
		_ = s.conn.Close(websocket.StatusPolicyViolation, err.Error())
	case errors.Is(err, errSpoke):
		_ = s.conn.Close(websocket.StatusUnsupportedData, err.Error())
	case errors.Is(err, event.ErrTooSlow), errors.Is(err, errShutOut), errors.Is(err, cluster.ErrOutOfTouch):
		_ = s.conn.Close(websocket.StatusTryAgainLater, err.Error())
	default:
		_ = s.conn.CloseNow()
	}
}

func (s *stream) forward(flow, wire context.Context) error {
	for flow.Err() == nil {
		due, err := s.subscription.Next(flow)
		if err == nil {
			// A client that hears of a change may ask any node for it.
			s.authority.Settle(flow)
			err = s.stillAllowed(flow)
		}
		if err == nil {
			err = s.send(flow, wire, due)
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(flow)
}

// stillAllowed holds events back while the node may have missed a revocation.
func (s *stream) stillAllowed(flow context.Context) error {
	if err := s.authority.OutlastOutage(flow); err != nil {
		return err
	}
	select {
	case <-s.peer.token.Revoked():
		return errRevoked
	case <-s.peer.shutOut:
		return errShutOut
	default:
		return nil
	}
}

// send gives up between events, so that a slow reader's backlog does not outlast its right to it.
func (s *stream) send(flow, wire context.Context, due []*event.Event) error {
	began := time.Now()
	for _, e := range due {
		if time.Since(began) > catchUp {
			return event.ErrTooSlow
		}
		if cause := context.Cause(flow); cause != nil && !errors.Is(cause, errStopping) {
			return cause
		}
		message, err := e.JSON()
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(wire, writeTimeout)
		err = s.conn.Write(ctx, websocket.MessageText, message)
		if cancel(); err != nil {
			return err
		}
	}
	return nil
}

// listen answers control frames. CloseRead would too, but after a message it waits 15 s for its own goroutine,
// while the client still counts as watching, and it closes with 1008, which here means a revoked token.
func (s *stream) listen(wire context.Context) error {
	if _, _, err := s.conn.Reader(wire); err != nil {
		return err
	}
	return errSpoke
}

func (s *stream) watch(flow context.Context) error {
	select {
	case <-flow.Done():
		return nil
	case <-s.peer.token.Revoked():
		return errRevoked
	case <-s.peer.shutOut:
		return errShutOut
	}
}

func (s *stream) ping(flow, wire context.Context) error {
	ticker := time.NewTicker(pingInterval)
	defer ticker.Stop()
	for {
		select {
		case <-flow.Done():
			return nil
		case <-ticker.C:
		}
		// So that a client with nothing to hear also moves on to a node that works.
		if err := s.stillAllowed(flow); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(wire, pingInterval)
		err := s.conn.Ping(ctx)
		if cancel(); err != nil {
			return err
		}
	}
}
