package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"plughost/domain/permission"
	"plughost/handlers/rest"
)

func tokenCommand(t *target) *cobra.Command {
	command := &cobra.Command{Use: "token", Short: "Create, list and revoke tokens"}
	command.AddCommand(tokenCreateCommand(t), tokenListCommand(t), &cobra.Command{
		Use: "revoke ID", Short: "Revoke a token and end its sessions", Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			if err := c.do(ctx, http.MethodDelete, "/v1/tokens/"+url.PathEscape(args[0]), nil, nil); err != nil {
				return err
			}
			fmt.Printf("Revoked %s.\n", args[0])
			return nil
		}),
	})
	return command
}

func tokenCreateCommand(t *target) *cobra.Command {
	var request rest.TokenRequest
	command := &cobra.Command{
		Use: "create --role ROLE", Short: "Create a token and print it, alone, on stdout", Args: cobra.NoArgs,
		RunE: t.run(func(ctx context.Context, c *client, _ []string) error {
			var token rest.IssuedToken
			if err := c.do(ctx, http.MethodPost, "/v1/tokens", request, &token); err != nil {
				return err
			}
			fmt.Println(token.Token)
			return nil
		}),
	}
	flags := command.Flags()
	flags.StringVar((*string)(&request.Role), "role", "", "agent, for a model's harness; viewer, to see what is waiting; card, for a page that embeds the card; or owner")
	flags.StringVar(&request.Name, "name", "", "what the token is for")
	flags.StringSliceVar(&request.Ceiling.Plugins, "plugins", nil, "limit an agent to these plugin ids")
	flags.BoolVar(&request.Ceiling.PlanOnly, "plan-only", false, "limit an agent to Plan mode")
	flags.BoolVar(&request.Ceiling.FullAccess, "full-access", false, "let an agent's sessions turn on Full Access")
	flags.BoolVar(&request.Ceiling.AsksItself, "asks-itself", false, "the harness asks its user itself before it calls a tool on /mcp/tools")
	_ = command.MarkFlagRequired("role")
	return command
}

func tokenListCommand(t *target) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "list", Short: "List tokens", Args: cobra.NoArgs,
		RunE: t.run(func(ctx context.Context, c *client, _ []string) error {
			return show(ctx, c, "/v1/tokens", asJSON, func(list rest.TokenList) {
				rows := [][]string{{"ID", "NAME", "ROLE", "CREATED", "REACH"}}
				for _, token := range list.Tokens {
					rows = append(rows, []string{token.ID, token.Name, string(token.Role), token.CreatedAt.Local().Format(time.DateTime), reach(token)})
				}
				printTable(rows)
			})
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func reach(token rest.TokenInfo) string {
	if token.Role == permission.Owner {
		return "everything"
	}
	if token.Role == permission.Viewer {
		return "what is waiting, read-only"
	}
	if token.Role == permission.Card {
		return "follows and answers cards"
	}
	text := "all plugins"
	if len(token.Ceiling.Plugins) > 0 {
		text = strings.Join(token.Ceiling.Plugins, ", ")
	}
	if token.Ceiling.PlanOnly {
		text += "; Plan only"
	}
	if token.Ceiling.AsksItself {
		text += "; asks itself"
	}
	if token.Ceiling.FullAccess {
		text += "; Full Access"
	}
	return text
}
