// Command relay is the benchmarks' yardstick: net/http in front of one stdio server, with no parsing, checks or log.
//
//	relay ADDRESS COMMAND [ARGUMENT...]
package main

import (
	"bufio"
	"bytes"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"sync"
)

// idOf counts on the load client's numbers, which are unique, and on no payload holding the key before the message's own.
func idOf(message []byte) string {
	_, rest, _ := bytes.Cut(message[:min(len(message), 64)], []byte(`"id":`))
	if rest == nil {
		_, rest, _ = bytes.Cut(message[max(0, len(message)-64):], []byte(`"id":`))
	}
	return string(rest[:len(rest)-len(bytes.TrimLeft(rest, "0123456789"))])
}

type relay struct {
	mu      sync.Mutex
	server  io.Writer
	waiting sync.Map
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	line := make([]byte, request.ContentLength+1)
	if _, err := io.ReadFull(request.Body, line[:len(line)-1]); err != nil {
		return
	}
	line[len(line)-1] = '\n'
	id, answer := idOf(line), make(chan []byte, 1)
	r.waiting.Store(id, answer)
	r.mu.Lock()
	_, err := r.server.Write(line)
	r.mu.Unlock()
	if err != nil || id == "" {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	reply := <-answer
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
	_, _ = w.Write(reply)
}

func (r *relay) deliver(from io.Reader) error {
	for lines := bufio.NewReaderSize(from, 1<<20); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return err
		}
		if answer, ok := r.waiting.LoadAndDelete(idOf(line)); ok {
			answer.(chan []byte) <- line
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	server := exec.Command(os.Args[2], os.Args[3:]...)
	r, answers := &relay{server: must(server.StdinPipe())}, must(server.StdoutPipe())
	must(0, server.Start())
	go func() { log.Fatal(r.deliver(answers)) }()
	log.Fatal(http.ListenAndServe(os.Args[1], r))
}
