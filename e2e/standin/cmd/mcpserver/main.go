// Command mcpserver serves the tests' MCP server over stdio. It takes its settings from the environment, and ignores its arguments:
//
//	FIXTURE_REVISION  the revisions that it speaks, with commas between; 2025-11-25 by default
//	FIXTURE_BANNER    text to print on stdout first
//	FIXTURE_NEEDS     a file that it must be able to read, or it exits
//	FIXTURE_DELAY     how long it takes to start
//	FIXTURE_FETCH     if set, it has the tool "fetch" too
//	FIXTURE_BARE      if set, it has only "echo" and "mirror", and does the least that a server can
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"plughost/e2e/standin/mcpserver"
)

func main() {
	log.SetFlags(0)
	if os.Getenv("FIXTURE_BARE") != "" {
		serveBare()
		return
	}
	fmt.Print(os.Getenv("FIXTURE_BANNER"))
	if path := os.Getenv("FIXTURE_NEEDS"); path != "" {
		if _, err := os.ReadFile(path); err != nil {
			log.Fatal(err)
		}
	}
	delay, _ := time.ParseDuration(os.Getenv("FIXTURE_DELAY"))
	time.Sleep(delay)
	server := mcpserver.New(cmp.Or(os.Getenv("FIXTURE_REVISION"), "2025-11-25"))
	server.AddLocalTools()
	if os.Getenv("FIXTURE_FETCH") != "" {
		server.AddFetchTool()
	}
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
