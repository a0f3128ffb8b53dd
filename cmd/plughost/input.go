package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

var errNoInput = errors.New("the input ended before the question was answered")

// input reads answers from stdin, one to a line. A read cannot be withdrawn, so one that is
// overtaken stays pending and serves the next question.
type input struct {
	lines   *bufio.Reader
	pending chan answer
}

type answer struct {
	text string
	err  error
}

func newInput() *input { return &input{lines: bufio.NewReader(os.Stdin)} }

// begin prints a prompt and returns where the answer will come. Whoever takes it sets in.pending to nil.
func (in *input) begin(prompt string, hidden bool) <-chan answer {
	fmt.Fprint(os.Stderr, oneLine(prompt)+" ")
	if in.pending != nil {
		return in.pending
	}
	typed := make(chan answer, 1)
	in.pending = typed
	go func() {
		var line string
		var err error
		if hidden && isTerminal(os.Stdin) {
			var secret []byte
			secret, err = term.ReadPassword(int(os.Stdin.Fd()))
			line = string(secret)
		} else if line, err = in.lines.ReadString('\n'); line != "" {
			err = nil
		}
		if hidden || !isTerminal(os.Stdin) {
			fmt.Fprintln(os.Stderr)
		}
		if err != nil {
			err = errNoInput
		}
		typed <- answer{strings.TrimSpace(line), err}
	}()
	return typed
}

func (in *input) await(ctx context.Context, typed <-chan answer) (string, error) {
	select {
	case a := <-typed:
		in.pending = nil
		return a.text, a.err
	case <-ctx.Done():
		return "", errors.New("interrupted")
	}
}

func (in *input) ask(ctx context.Context, prompt string) (string, error) {
	return in.await(ctx, in.begin(prompt, false))
}

// askSecret does not show what is typed.
func (in *input) askSecret(ctx context.Context, prompt string) (string, error) {
	if state, err := term.GetState(int(os.Stdin.Fd())); err == nil {
		// An interrupt would otherwise leave the terminal without its echo.
		defer func() { _ = term.Restore(int(os.Stdin.Fd()), state) }()
		if in.pending != nil {
			if _, err := in.ask(ctx, "Press Enter to go on."); err != nil {
				return "", err
			}
		}
	}
	return in.await(ctx, in.begin(prompt, true))
}

// confirm asks a question, unless --yes has answered it. With nobody to ask, it refuses.
func confirm(ctx context.Context, yes bool, question string) error {
	if yes {
		return nil
	}
	if !isTerminal(os.Stdin) {
		return errors.New("nothing was changed: there is no terminal to ask in; pass --yes to agree")
	}
	reply, err := newInput().ask(ctx, question+" [y/N]")
	if err == nil && !strings.EqualFold(reply, "y") && !strings.EqualFold(reply, "yes") {
		return errors.New("nothing was changed")
	}
	return err
}
