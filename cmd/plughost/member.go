package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"plughost/domain/permission"
	"plughost/handlers/rest"
)

func memberCommand(t *target) *cobra.Command {
	command := &cobra.Command{Use: "member", Short: "Invite, list, promote and remove a team's members"}
	command.AddCommand(
		memberListCommand(t), memberAddCommand(t), memberRemoveCommand(t),
		memberRankCommand(t, "promote", "Make a member an administrator", true),
		memberRankCommand(t, "demote", "Make an administrator an ordinary member", false),
	)
	return command
}

func memberListCommand(t *target) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "list", Short: "List members, with those invited and those removed", Args: cobra.NoArgs,
		RunE: t.run(func(ctx context.Context, c *client, _ []string) error {
			return show(ctx, c, "/v1/members", asJSON, func(list rest.MemberList) {
				rows := [][]string{{"ID", "EMAIL", "NAME", "ROLE", "STATUS", "LAST SIGN-IN"}}
				for _, m := range list.Members {
					signedIn := "never"
					if !m.SignedInAt.IsZero() {
						signedIn = m.SignedInAt.Local().Format(time.DateTime)
					}
					rows = append(rows, []string{string(m.ID), m.Email, m.Name, rankOf(m), string(m.Status), signedIn})
				}
				printTable(rows)
			})
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func memberAddCommand(t *target) *cobra.Command {
	var invitation permission.Invitation
	command := &cobra.Command{
		Use: "add EMAIL", Aliases: []string{"invite"}, Short: "Let whoever signs in with that verified email join", Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			invitation.Email = args[0]
			var m permission.Member
			host, err := c.host(ctx)
			if err != nil {
				return err
			}
			if err := c.do(ctx, http.MethodPost, "/v1/members", invitation, &m); err != nil {
				return err
			}
			fmt.Printf("%s can sign in at %s, with the role %s. No mail was sent.\n", nameOf(m), host.URL, rankOf(m))
			return nil
		}),
	}
	command.Flags().BoolVar(&invitation.Admin, "admin", false, "as an administrator")
	command.Flags().BoolVar(&invitation.AsLocal, "as-local", false, "as the local user: an administrator with the credentials and data of a personal install")
	return command
}

func memberRankCommand(t *target, verb, short string, admin bool) *cobra.Command {
	return &cobra.Command{
		Use: verb + " EMAIL|ID", Short: short, Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			m, err := c.member(ctx, args[0])
			if err == nil {
				err = c.do(ctx, http.MethodPatch, memberPath(m), rest.MemberUpdate{Admin: admin}, &m)
			}
			if err == nil {
				fmt.Printf("%s has the role %s.\n", nameOf(m), rankOf(m))
			}
			return err
		}),
	}
}

func memberRemoveCommand(t *target) *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use: "remove EMAIL|ID", Short: "Remove a member, end their tokens and calls, and erase their secrets and data", Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			m, err := c.member(ctx, args[0])
			if err != nil {
				return err
			}
			if err := confirm(ctx, yes, "Remove "+nameOf(m)+" and erase their secrets and data?"); err != nil {
				return err
			}
			if err := c.do(ctx, http.MethodDelete, memberPath(m), nil, nil); err != nil {
				return err
			}
			fmt.Printf("Removed %s.\n", nameOf(m))
			return nil
		}),
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return command
}

// member finds someone who is invited or active.
func (c *client) member(ctx context.Context, emailOrID string) (permission.Member, error) {
	var list rest.MemberList
	err := c.do(ctx, http.MethodGet, "/v1/members", nil, &list)
	if m, found := findMember(list.Members, emailOrID); found && m.Status != permission.Removed {
		return m, nil
	}
	return permission.Member{}, cmp.Or(err, errNoMember(emailOrID))
}

// findMember prefers a present member to a removed one who had the same email.
func findMember(members []permission.Member, emailOrID string) (match permission.Member, found bool) {
	email, _ := permission.CleanEmail(emailOrID)
	for _, m := range members {
		if (string(m.ID) == emailOrID || (email != "" && m.Email == email)) && (!found || match.Status == permission.Removed) {
			match, found = m, true
		}
	}
	return match, found
}

func errNoMember(emailOrID string) error {
	return fmt.Errorf("%.100q is no member; `plughost member list` shows them", emailOrID)
}

func memberPath(m permission.Member) string { return "/v1/members/" + url.PathEscape(string(m.ID)) }

func nameOf(m permission.Member) string { return oneLine(cmp.Or(m.Email, string(m.ID))) }

func rankOf(m permission.Member) string {
	if m.Admin {
		return "administrator"
	}
	return "member"
}

// addMemberColumn says whose each entry is. The first row is the heading.
func addMemberColumn(rows [][]string, entries []rest.AuditRecord, members []permission.Member) {
	names := map[string]string{}
	for _, m := range members {
		names[string(m.ID)] = nameOf(m)
	}
	rows[0] = append(rows[0], "MEMBER")
	for i, e := range entries {
		rows[i+1] = append(rows[i+1], cmp.Or(names[e.UserID], e.UserID))
	}
}
