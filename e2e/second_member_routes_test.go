package e2e

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"plughost/e2e/harness"
)

// membersRoutes is stated here, apart from openapi.yaml, so that a route that opens to members by mistake fails.
// A token's role narrows it further, as reach says.
var membersRoutes = []string{
	"callTool", "listAgentPlugins", "getAgentPlugin", "readManual", "searchTools", "getRoster", "listSkills", "readSkill",
	"useMedia", "getMedia", "deleteMedia", "listSessions", "createSession", "getSession", "updateSession", "deleteSession",
	"listInteractions", "resolveInteraction", "submitInteractionSecret", "openSetup", "openApproval", "pasteCallback",
	"listSecrets", "saveSecret", "deleteSecret", "getKv", "saveKv", "getSettings", "updateSettings", "saveSettings",
	"listOAuth", "connectAccount", "setDefaultAccount", "deleteAccount", "saveOAuthClient", "deleteOAuthClient", "saveRedirect", "deleteRedirect",
	"listConnections", "saveConnection", "setDefaultConnection", "deleteConnection", "listProviders", "saveProvider", "deleteProvider",
	"listPlugins", "getPlugin", "getPluginIcon", "checkPlugin", "getPluginManual", "listPluginSkills", "getPluginSkill", "getLogs",
	"getPermissions", "listGrants", "revokeGrant", "openPage", "openPanel", "listThemes", "listViews", "listServices",
	"getUI", "clearBadge", "closeResultCard", "runResultCardAction", "getClipboard", "saveClipboard", "clearClipboard",
	"searchCommands", "executeCommand", "listShortcuts", "listRecentCommands", "listAudit", "getCallStats",
	"listAllowedOrigins", "allowOrigin", "removeAllowedOrigin", "streamEvents",
	"listTokens", "createToken", "revokeToken", "createSignInLink", "cancelSignInLink", "signOut", "getHost", "reviewConsent", "giveConsent",
}

// adminsRoutes are all the others that need a token.
var adminsRoutes = strings.Fields(`
	installPlugin installPackage importServers uninstallPlugin enablePlugin disablePlugin rollBackPlugin loadDevPlugin reloadPlugin listExamples
	updatePolicy allowHost grantPermissions revokePermissions getSandbox saveSandbox
	approveRoot listDirectories getDirectories getConfinement listClients getMetrics stopHost
	searchMarket getMarketDetail installFromMarket checkUpdates applyUpdates setAutoUpdate
	listMarketProviders addMarketProvider removeMarketProvider refreshMarket
	listMembers inviteMember updateMember removeMember`)

type route struct {
	*openapi3.Operation
	method, pattern string
}

func everyRoute() (routes []route) {
	for pattern, item := range harness.Contract().Paths.Map() {
		for method, operation := range item.Operations() {
			routes = append(routes, route{operation, method, pattern})
		}
	}
	slices.SortFunc(routes, func(a, b route) int { return cmp.Compare(a.OperationID, b.OperationID) })
	return routes
}

func (r route) isPublic() bool { return slices.Contains(reach["anyone"], r.OperationID) }

var pathParameter = regexp.MustCompile(`\{\w+\}`)

// paths fills the pattern in with each plugin, each key that they declare, and each of the ids wherever anything else is named.
func (r route) paths(plugins, ids []string) []string {
	paths := []string{r.pattern}
	for _, parameter := range pathParameter.FindAllString(r.pattern, -1) {
		values := ids
		switch {
		case strings.Contains(r.pattern, "/plugins/"+parameter) && strings.Contains(r.pattern, "{key}"):
			values = plugins[:1]
		case strings.Contains(r.pattern, "/plugins/"+parameter):
			values = plugins
		case parameter == "{key}":
			values = []string{map[string]string{"secrets": "token", "oauth": "account", "connections": "server"}[strings.Split(r.pattern, "/")[4]]}
		}
		var filled []string
		for _, path := range paths {
			for _, value := range values {
				filled = append(filled, strings.Replace(path, parameter, url.PathEscape(value), 1))
			}
		}
		paths = filled
	}
	return paths
}

// query gives the parameters that are required, and those that fields has a value for.
func (r route) query(fields M) string {
	query := url.Values{}
	for _, parameter := range r.Parameters {
		if p := parameter.Value; p.In == openapi3.ParameterInQuery {
			if value, known := fields[p.Name].(string); known || p.Required {
				query.Set(p.Name, cmp.Or(value, "x"))
			}
		}
	}
	return strings.TrimSuffix("?"+query.Encode(), "?")
}

// body is the least that the schema takes, with every property that fields has a value for.
func (r route) body(fields M) any {
	if r.RequestBody == nil || r.RequestBody.Value.Content["application/json"] == nil {
		return nil
	}
	return example(r.RequestBody.Value.Content["application/json"].Schema.Value, fields)
}

func example(schema *openapi3.Schema, fields M) any {
	switch {
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Type.Is("string"):
		return "x"
	case schema.Type.Is("integer"), schema.Type.Is("number"):
		return 1
	case schema.Type.Is("boolean"):
		return true
	case schema.Type.Is("array"):
		return []any{example(schema.Items.Value, fields)}
	}
	object := M{}
	for _, part := range schema.AllOf {
		maps.Copy(object, example(part.Value, fields).(M))
	}
	for name, property := range schema.Properties {
		if value, known := fields[name]; known && property.Value.VisitJSON(value) == nil {
			object[name] = value
		} else if slices.Contains(schema.Required, name) {
			object[name] = example(property.Value, fields)
		}
	}
	return object
}
