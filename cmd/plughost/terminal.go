package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// printable keeps a plugin's text from steering the terminal, and so from forging a review.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return ' '
		}
		return r
	}, text)
}

func oneLine(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

func printTable(rows [][]string) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = oneLine(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush()
}

// printJSON indents for a person, and leaves the bytes alone for a program.
func printJSON(value jsontext.Value) {
	if isTerminal(os.Stdout) {
		_ = value.Indent(jsontext.WithIndent("  "))
	}
	fmt.Printf("%s\n", value)
}

// ask prints a prompt and returns the line that the user types.
func ask(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(os.Stderr, prompt)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		typed <- strings.TrimSpace(line)
	}()
	select {
	case line := <-typed:
		return line, nil
	case <-ctx.Done():
		return "", errors.New("interrupted")
	}
}

// confirm asks a question, unless --yes has answered it. With nobody to ask, it refuses.
func confirm(ctx context.Context, yes bool, question string) error {
	if yes {
		return nil
	}
	if !isTerminal(os.Stdin) {
		return errors.New("nothing was changed: there is no terminal to ask in; pass --yes to agree")
	}
	answer, err := ask(ctx, oneLine(question)+" [y/N] ")
	if err == nil && !strings.EqualFold(answer, "y") && !strings.EqualFold(answer, "yes") {
		return errors.New("nothing was changed")
	}
	return err
}
