openapi: 3.0.3
info:
  title: plughost
  version: "1"
  description: |
    plughost installs AI-agent plugins, keeps their credentials and runs them isolated.

    Send a token as `Authorization: Bearer <token>`; `plughost token create` makes one. Each operation's
    security entry names the roles that may use it, and on a team host `x-admin` keeps it to administrators' tokens.
    Every error is `{ok: false, errorCode, message}`.

    MCP clients use `/mcp` (Streamable HTTP) with the same tokens.
servers:
  - url: /
security:
  - token: [owner]
tags:
  - {name: agent, description: "What a model's harness uses: discovery, sessions and calls."}
  - {name: setup, description: "Cards, credentials and plugins' settings."}
  - {name: plugin, description: Installing and managing plugins.}
  - {name: market, description: "Finding plugins, and keeping them current."}
  - {name: commandPalette, description: "Finding and running plugins' commands."}
  - {name: admin, description: "The host, its tokens and its events."}

paths:
  /v1/calls:
    post:
      tags: [agent]
      operationId: callTool
      summary: Call a plugin's tool
      description: |
        Stays open until the call ends. If the plugin is not set up and the session's surface allows it, the call
        waits for its card and then runs once. Closing the connection withdraws a waiting call. A failure that the
        plugin itself reports is 422, with the plugin's own `errorCode`.
      security: [{token: [owner, agent]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CallRequest"}}}
      responses:
        "200":
          description: The tool's result.
          content: {application/json: {schema: {$ref: "#/components/schemas/CallResult"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/agent/plugins:
    get:
      tags: [agent]
      operationId: listAgentPlugins
      summary: List the plugins that a session can call (ghost_list)
      security: [{token: [owner, agent]}]
      parameters: [{$ref: "#/components/parameters/SessionQuery"}]
      responses:
        "200":
          description: The plugins, by id.
          content:
            application/json:
              schema:
                type: object
                required: [ok, ghosts, hint]
                properties:
                  ok: {type: boolean}
                  ghosts: {type: array, items: {$ref: "#/components/schemas/AgentPlugin"}}
                  hint: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /v1/agent/plugins/{id}:
    get:
      tags: [agent]
      operationId: getAgentPlugin
      summary: Describe one plugin (ghost_info)
      security: [{token: [owner, agent]}]
      parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/SessionQuery"}]
      responses:
        "200":
          description: The plugin.
          content:
            application/json:
              schema:
                type: object
                required: [ok, ghost]
                properties:
                  ok: {type: boolean}
                  ghost: {$ref: "#/components/schemas/AgentPlugin"}
        default: {$ref: "#/components/responses/Error"}

  /v1/agent/plugins/{id}/manual:
    get:
      tags: [agent]
      operationId: readManual
      summary: Read a page of a plugin's manual (ghost_manual)
      description: |
        Without `path`, the index. It never starts the plugin and needs no setup. A failure also has `manual` and `content`.
      security: [{token: [owner, agent]}]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/SessionQuery"}
        - {name: path, in: query, x-go-type-skip-optional-pointer: false, allowEmptyValue: true, schema: {type: string}}
      responses:
        "200":
          description: The index or the page.
          content: {application/json: {schema: {$ref: "#/components/schemas/ManualPage"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/agent/tools:
    get:
      tags: [agent]
      operationId: searchTools
      summary: Find tools across all plugins, best first (tool_search)
      security: [{token: [owner, agent]}]
      parameters:
        - {name: q, in: query, schema: {type: string}}
        - {name: limit, in: query, description: "1 to 50; 8 by default.", schema: {type: integer}}
        - {$ref: "#/components/parameters/SessionQuery"}
      responses:
        "200":
          description: The tools.
          content: {application/json: {schema: {$ref: "#/components/schemas/ToolMatches"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/agent/roster:
    get:
      tags: [agent]
      operationId: getRoster
      summary: Get the text that tells a model which plugins and skills exist
      description: |
        It is fixed for a session, so that it can stand in a cached prompt.
      security: [{token: [owner, agent]}]
      parameters: [{$ref: "#/components/parameters/SessionQuery"}]
      responses:
        "200":
          description: The roster.
          content: {application/json: {schema: {$ref: "#/components/schemas/Roster"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/agent/skills:
    get:
      tags: [agent]
      operationId: listSkills
      summary: List the skills that plugins bring
      security: [{token: [owner, agent]}]
      parameters: [{$ref: "#/components/parameters/SessionQuery"}]
      responses:
        "200":
          description: The skills, by id.
          content: {application/json: {schema: {$ref: "#/components/schemas/SkillList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/agent/skills/{id}:
    get:
      tags: [agent]
      operationId: readSkill
      summary: Read a skill, or a file beside it (skill)
      security: [{token: [owner, agent]}]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/SessionQuery"}
        - {name: path, in: query, description: "A text file in the skill's folder. Default: SKILL.md.", schema: {type: string}}
      responses:
        "200":
          description: The text.
          content: {application/json: {schema: {$ref: "#/components/schemas/SkillText"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/agent/media:
    post:
      tags: [agent]
      operationId: useMedia
      summary: Make or edit an image with a configured provider (media)
      security: [{token: [owner, agent]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/MediaRequest"}}}
      responses:
        "200":
          description: What the action gives.
          content: {application/json: {schema: {$ref: "#/components/schemas/MediaResult"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/media/{name}:
    get:
      tags: [agent]
      operationId: getMedia
      summary: Get stored media
      description: |
        `cindy-media://blobs/<name>` names the same bytes.
      security: [{token: [owner, agent]}]
      parameters:
        - {name: name, in: path, required: true, description: "`<hash>.<ext>`", schema: {type: string}}
      responses:
        "200":
          description: The bytes.
          content: {"*/*": {}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [admin]
      operationId: deleteMedia
      summary: Delete stored media, and every plugin's claim to it
      parameters:
        - {name: name, in: path, required: true, description: "`<hash>.<ext>`", schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/sessions:
    get:
      tags: [agent]
      operationId: listSessions
      summary: List sessions
      description: An agent token sees its own; an owner sees all.
      security: [{token: [owner, agent]}]
      responses:
        "200":
          description: The sessions, oldest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/SessionList"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [agent]
      operationId: createSession
      summary: Create a session
      description: A session can narrow its token's ceiling, never widen it. A token keeps its newest 10,000.
      security: [{token: [owner, agent]}]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/SessionSettings"}}}
      responses:
        "201": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Error"}

  /v1/sessions/{id}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get:
      tags: [agent]
      operationId: getSession
      summary: Get a session
      security: [{token: [owner, agent]}]
      responses:
        "200": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      tags: [agent]
      operationId: updateSession
      summary: Change a session
      description: Plan mode that an owner set, only an owner lifts.
      security: [{token: [owner, agent]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/SessionSettings"}}}
      responses:
        "200": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [agent]
      operationId: deleteSession
      summary: End a session and cancel its waiting calls
      security: [{token: [owner, agent]}]
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/interactions:
    get:
      tags: [setup]
      operationId: listInteractions
      security: [{token: [owner, viewer, card]}]
      summary: List the pending cards
      description: Assesses each card again first, so a renderer also calls it when its window regains focus.
      responses:
        "200":
          description: The cards, oldest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/InteractionList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/interactions/{requestId}/resolve:
    post:
      tags: [setup]
      operationId: resolveInteraction
      security: [{token: [owner, card]}]
      summary: Run a card's action, or cancel the card
      description: |
        The caller opens `openUrl`; the host never opens a window. Running an action that is under way gives the
        same URL again. A stale `expectedRevision` changes nothing and is 409 `STALE_REVISION`, with the current
        card in `interaction`.
      parameters: [{$ref: "#/components/parameters/RequestId"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/InteractionCommand"}}}
      responses:
        "200": {$ref: "#/components/responses/Opened"}
        default: {$ref: "#/components/responses/Error"}

  /v1/interactions/{requestId}/secret:
    post:
      tags: [setup]
      operationId: submitInteractionSecret
      security: [{token: [owner, card]}]
      x-carries-secret: true
      summary: Save the secret that a card asks for
      description: Accepted only over loopback or HTTPS. Spaces and invisible characters at the ends are trimmed.
      parameters: [{$ref: "#/components/parameters/RequestId"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/InteractionSecret"}}}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/setup:
    post:
      tags: [setup]
      operationId: openSetup
      summary: Open a card with no call behind it
      description: A plugin that already has a card gets no second one, and one that is ready gets one only for missing scopes.
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200":
          description: The assessment, and the card if the plugin needs one.
          content: {application/json: {schema: {$ref: "#/components/schemas/OpenedSetup"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/approval:
    post:
      tags: [setup]
      operationId: openApproval
      summary: Open an approval card with no call behind it
      description: |
        What an `approvalUrl` (`/approve/<plugin id>?tool=&session=`) leads to. It offers `session` and `always`.
        A tool that needs no approval gets no card.
      parameters: [{$ref: "#/components/parameters/Id"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ApprovalRequest"}}}
      responses:
        "200":
          description: The card, if one is needed.
          content: {application/json: {schema: {$ref: "#/components/schemas/OpenedApproval"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/secrets:
    get:
      tags: [setup]
      operationId: listSecrets
      summary: See which secrets are saved
      parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Shared"}]
      responses:
        "200":
          description: One entry for each declared secret. Only an MCP server's plain values can be read back.
          content: {application/json: {schema: {$ref: "#/components/schemas/SecretList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/secrets/{key}:
    parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Key"}]
    put:
      tags: [setup]
      operationId: saveSecret
      x-carries-secret: true
      summary: Save a secret
      description: Accepted only over loopback or HTTPS. Spaces and invisible characters at the ends are trimmed.
      parameters: [{$ref: "#/components/parameters/Shared"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/SecretValue"}}}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [setup]
      operationId: deleteSecret
      summary: Delete a secret
      parameters: [{$ref: "#/components/parameters/Shared"}]
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/kv:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get:
      tags: [setup]
      operationId: getKv
      summary: Read the plugin's own settings
      responses:
        "200":
          description: The whole object.
          content: {application/json: {schema: {type: object, additionalProperties: true}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      tags: [setup]
      operationId: saveKv
      summary: Replace the plugin's own settings
      requestBody:
        required: true
        description: An object of at most 64 KiB.
        content: {application/json: {schema: {type: object, additionalProperties: true}}}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/oauth:
    get:
      tags: [setup]
      operationId: listOAuth
      summary: List sign-ins, their accounts and the redirect URI to register
      parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Shared"}]
      responses:
        "200":
          description: One entry for each declared sign-in.
          content: {application/json: {schema: {$ref: "#/components/schemas/OAuthList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/oauth/{key}/connect:
    post:
      tags: [setup]
      operationId: connectAccount
      summary: Start a sign-in, to add an account or renew one
      parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Key"}, {$ref: "#/components/parameters/Shared"}]
      responses:
        "200": {$ref: "#/components/responses/Opened"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/oauth/{key}/default:
    post:
      tags: [setup]
      operationId: setDefaultAccount
      summary: Choose the account that requests use unless they name one
      parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Key"}, {$ref: "#/components/parameters/Shared"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/DefaultAccount"}}}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/oauth/{key}/accounts/{accountId}:
    delete:
      tags: [setup]
      operationId: deleteAccount
      summary: Forget an account
      description: Nothing is revoked at the provider.
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Key"}
        - {name: accountId, in: path, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/Shared"}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/oauth/{key}/client:
    parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Key"}]
    put:
      tags: [setup]
      operationId: saveOAuthClient
      x-carries-secret: true
      summary: Use your own OAuth client
      description: Accounts that signed in through another client show as expired.
      parameters: [{$ref: "#/components/parameters/Shared"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/OAuthClient"}}}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [setup]
      operationId: deleteOAuthClient
      summary: Go back to the plugin's own OAuth client
      parameters: [{$ref: "#/components/parameters/Shared"}]
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/oauth/{key}/redirect:
    parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Key"}]
    put:
      tags: [setup]
      operationId: saveRedirect
      summary: Set the exact redirect URI that the provider accepts
      parameters: [{$ref: "#/components/parameters/Shared"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Redirect"}}}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [setup]
      operationId: deleteRedirect
      summary: Go back to the default redirect URI
      parameters: [{$ref: "#/components/parameters/Shared"}]
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/connections:
    get:
      tags: [setup]
      operationId: listConnections
      summary: List the hosts that the user has connected
      parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Shared"}]
      responses:
        "200":
          description: One entry for each declared kind of connection.
          content: {application/json: {schema: {$ref: "#/components/schemas/ConnectionList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/connections/{key}:
    post:
      tags: [setup]
      operationId: saveConnection
      x-carries-secret: true
      summary: Add a host with its token, or renew one
      description: |
        The plugin may then reach that host and port, and only that host gets the token. Only an administrator's may be private.
      parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Key"}, {$ref: "#/components/parameters/Shared"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ConnectionRequest"}}}
      responses:
        "200":
          description: The connection.
          content: {application/json: {schema: {$ref: "#/components/schemas/SavedConnection"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/connections/{key}/default:
    post:
      tags: [setup]
      operationId: setDefaultConnection
      summary: Choose the default connection
      parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Key"}, {$ref: "#/components/parameters/Shared"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/DefaultConnection"}}}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/connections/{key}/{connectionId}:
    delete:
      tags: [setup]
      operationId: deleteConnection
      summary: Forget a connection
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Key"}
        - {name: connectionId, in: path, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/Shared"}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/providers:
    get:
      tags: [setup]
      operationId: listProviders
      summary: List the model providers
      responses:
        "200":
          description: The providers, oldest first. The first that has a model of a kind serves that kind.
          content: {application/json: {schema: {$ref: "#/components/schemas/ProviderList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/providers/{id}:
    put:
      tags: [setup]
      operationId: saveProvider
      x-carries-secret: true
      summary: Add or change an OpenAI-compatible model provider
      description: |
        Calls that wait for a model of its kinds resume. An administrator's endpoint may be private.
      parameters: [{$ref: "#/components/parameters/Id"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ProviderRequest"}}}
      responses:
        "200":
          description: The provider.
          content: {application/json: {schema: {$ref: "#/components/schemas/Provider"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [setup]
      operationId: deleteProvider
      summary: Remove a model provider
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/oauth/callback:
    post:
      tags: [setup]
      operationId: pasteCallback
      security: [{token: [owner, card]}]
      x-carries-secret: true
      summary: Finish a sign-in with the address that the browser ended at
      description: |
        For a browser that cannot reach the redirect URI, as when the host is on another machine.
        Only the person who started a sign-in can finish it. Anyone else gets 403, which does not spend it.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PastedCallback"}}}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /callback:
    get:
      tags: [setup]
      operationId: oauthCallback
      summary: Where a provider sends the browser after sign-in
      security: []
      parameters:
        - {name: state, in: query, schema: {type: string}}
        - {name: code, in: query, schema: {type: string}}
        - {name: iss, in: query, schema: {type: string}}
        - {name: error, in: query, schema: {type: string}}
      responses:
        "303":
          description: On a team's host. The console then posts the redirect, as whoever is signed in there.
        default:
          description: A page that tells the user how the sign-in ended.
          content: {text/html: {}}

  /oauth/client.json:
    get:
      tags: [setup]
      operationId: oauthClientMetadata
      summary: The host's OAuth client metadata document
      description: Its URL is the host's client id with providers that take such documents. It is served only under an HTTPS public URL.
      security: []
      responses:
        "200":
          description: The document.
          content: {application/json: {schema: {type: object, additionalProperties: true}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins:
    get:
      tags: [plugin]
      operationId: listPlugins
      security: [{token: [owner, viewer]}]
      summary: List the installed plugins
      responses:
        "200":
          description: The plugins, by id.
          content: {application/json: {schema: {$ref: "#/components/schemas/PluginList"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [plugin]
      operationId: installPlugin
      x-admin: true
      summary: Install or update from a path on the host, or a bundled example
      description: |
        Two steps: without `digest` the answer is 409 `REVIEW_REQUIRED` with the `review`; the same request with the
        review's digest installs. An installed id is updated, and keeps its credentials, settings and enabled state.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/InstallRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Plugin"}
        default: {$ref: "#/components/responses/Error"}

  /v1/packages:
    post:
      tags: [plugin]
      operationId: installPackage
      x-admin: true
      summary: Install or update from an uploaded package (`.cindy`, `.piplug`, `.mcpb` or `.dxt`)
      description: The same two steps as `POST /v1/plugins`.
      parameters:
        - {name: digest, in: query, schema: {type: string}}
        - {name: replace, in: query, schema: {type: boolean}}
        - {name: noGrants, in: query, schema: {type: boolean}}
        - {name: approval, in: query, schema: {$ref: "#/components/schemas/Approval"}}
      requestBody:
        required: true
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      responses:
        "200": {$ref: "#/components/responses/Plugin"}
        default: {$ref: "#/components/responses/Error"}

  /v1/imports:
    post:
      tags: [plugin]
      operationId: importServers
      x-admin: true
      x-carries-secret: true
      summary: Import the servers in MCP clients' configuration files
      description: |
        Two steps: without `digest` the answer is 409 `REVIEW_REQUIRED` with one review of all servers in `import`; the
        same request with that review's digest imports them, seals their values and starts each once. No answer holds a
        value. A server that was imported before is updated, and keeps what its user entered.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ImportRequest"}}}
      responses:
        "200":
          description: How each server fared.
          content: {application/json: {schema: {$ref: "#/components/schemas/ImportResult"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get:
      tags: [plugin]
      operationId: getPlugin
      summary: Get a plugin with its tools, access and assessment
      parameters: [{$ref: "#/components/parameters/Shared"}]
      responses:
        "200": {$ref: "#/components/responses/Plugin"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [plugin]
      operationId: uninstallPlugin
      x-admin: true
      summary: Uninstall a plugin and erase its credentials and settings
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/enable:
    post:
      tags: [plugin]
      operationId: enablePlugin
      x-admin: true
      summary: Enable a plugin, or reset one that crashed too often
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Plugin"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/disable:
    post:
      tags: [plugin]
      operationId: disablePlugin
      x-admin: true
      summary: Disable a plugin and stop its process
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Plugin"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/icon:
    get:
      tags: [plugin]
      operationId: getPluginIcon
      security: [{token: [owner, viewer]}]
      summary: Get a plugin's icon
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200":
          description: The image.
          content: {image/*: {}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/policy:
    patch:
      tags: [plugin]
      operationId: updatePolicy
      x-admin: true
      summary: Change when a plugin asks, and where it is switched off
      parameters: [{$ref: "#/components/parameters/Id"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PolicyUpdate"}}}
      responses:
        "200": {$ref: "#/components/responses/Plugin"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/check:
    post:
      tags: [plugin]
      operationId: checkPlugin
      summary: Start a plugin's MCP servers and list their tools afresh
      description: A failure names its cause and, where the sandbox is that, the grant that would fix it. Nobody is asked to set anything up.
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Plugin"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/rollback:
    post:
      tags: [plugin]
      operationId: rollBackPlugin
      x-admin: true
      summary: Go back to the version that the last update replaced
      description: If that version may do more than this one, the same two steps as `POST /v1/plugins`.
      parameters: [{$ref: "#/components/parameters/Id"}]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/RollbackRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Plugin"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/hosts:
    post:
      tags: [plugin]
      operationId: allowHost
      x-admin: true
      summary: Let a plugin fetch from a host that it does not declare
      description: |
        It gets no credential there.
      parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Shared"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/HostRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/pages:
    post:
      tags: [plugin]
      operationId: openPage
      x-carries-secret: true
      summary: Get the address of a plugin's own page, for a sandboxed frame
      description: |
        The page is on an origin of its own. The address carries a short-lived capability for that origin alone.
      parameters: [{$ref: "#/components/parameters/Id"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PageRequest"}}}
      responses:
        "200":
          description: The page.
          content: {application/json: {schema: {$ref: "#/components/schemas/OpenedPage"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/grants:
    get:
      tags: [plugin]
      operationId: listGrants
      summary: List the lasting approvals
      parameters: [{$ref: "#/components/parameters/Shared"}]
      responses:
        "200":
          description: The grants, oldest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/GrantList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/grants/{id}:
    delete:
      tags: [plugin]
      operationId: revokeGrant
      summary: Take an approval back
      parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Shared"}]
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/roots:
    post:
      tags: [plugin]
      operationId: approveRoot
      x-admin: true
      summary: Approve a folder, with all below it, as agents' working directory
      description: |
        The home directory and its ancestors, the data directory and credential folders are refused.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RootRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/directories:
    get:
      tags: [plugin]
      operationId: listDirectories
      x-admin: true
      security: [{token: [owner, card]}]
      x-serves-card: directory_pick
      summary: List the folders in a folder of the host's machine, for a picker
      description: A card token may ask only while a folder picker waits.
      parameters:
        - {name: path, in: query, description: "Default: the home directory.", schema: {type: string}}
      responses:
        "200":
          description: The folder.
          content: {application/json: {schema: {$ref: "#/components/schemas/DirectoryList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/ui:
    get:
      tags: [plugin]
      operationId: getUI
      summary: Get the badges and result cards that plugins are showing
      description: |
        The `ui.*` events keep it current.
      responses:
        "200":
          description: What is showing.
          content: {application/json: {schema: {$ref: "#/components/schemas/UIState"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/ui/badges/{id}:
    delete:
      tags: [plugin]
      operationId: clearBadge
      summary: Clear a plugin's badge
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/ui/cards/{id}:
    delete:
      tags: [plugin]
      operationId: closeResultCard
      summary: Close a result card, by its call id
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/ui/cards/{id}/actions:
    post:
      tags: [plugin]
      operationId: runResultCardAction
      summary: Tell the plugin that a button of its result card was pressed
      parameters: [{$ref: "#/components/parameters/Id"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ResultCardAction"}}}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/dev-plugins:
    post:
      tags: [plugin]
      operationId: loadDevPlugin
      x-admin: true
      summary: Load a folder under development, and reload it as it changes
      description: |
        The same two steps as `POST /v1/plugins`. What the review shows is the ceiling: a change that asks for more is not
        loaded, and the old version goes on.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/DevRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Plugin"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/reload:
    post:
      tags: [plugin]
      operationId: reloadPlugin
      x-admin: true
      summary: Start a plugin afresh
      description: |
        One under development is read from its folder again, which resets its ceiling but adds no permission.
      parameters:
        - {$ref: "#/components/parameters/Id"}
      responses:
        "200": {$ref: "#/components/responses/Plugin"}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/manual:
    get:
      tags: [plugin]
      operationId: getPluginManual
      summary: Read a page of a plugin's manual, even while it is disabled or confined to a project
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {name: path, in: query, required: true, description: "A name from `manuals`, or a page below one.", schema: {type: string}}
      responses:
        "200":
          description: The page.
          content: {application/json: {schema: {$ref: "#/components/schemas/ManualPage"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/skills:
    get:
      tags: [plugin]
      operationId: listPluginSkills
      summary: List a plugin's skills, even while it is disabled or confined to a project
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200":
          description: The skills, by id.
          content: {application/json: {schema: {$ref: "#/components/schemas/SkillList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/skills/{name}:
    get:
      tags: [plugin]
      operationId: getPluginSkill
      summary: Read one of those skills, or a file beside it
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {name: name, in: path, required: true, schema: {type: string}}
        - {name: path, in: query, description: "A text file in the skill's folder. Default: SKILL.md.", schema: {type: string}}
      responses:
        "200":
          description: The text.
          content: {application/json: {schema: {$ref: "#/components/schemas/SkillText"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/logs:
    get:
      tags: [plugin]
      operationId: getLogs
      summary: Read what a plugin has printed
      description: |
        The host keeps the last 1,000 lines of each plugin until it stops. To follow them, repeat the request with `wait` and
        the last `next` as `after`.
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {name: after, in: query, schema: {type: integer, format: int64}}
        - {name: wait, in: query, description: "Wait up to 25 s for a new line.", schema: {type: boolean}}
      responses:
        "200":
          description: The lines, oldest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/LogPage"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/permissions:
    get:
      tags: [plugin]
      operationId: getPermissions
      summary: See which declared permissions a plugin holds
      parameters:
        - {$ref: "#/components/parameters/Id"}
      responses:
        "200":
          description: The permissions.
          content: {application/json: {schema: {$ref: "#/components/schemas/PermissionState"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/permissions/grant:
    post:
      tags: [plugin]
      operationId: grantPermissions
      x-admin: true
      summary: Give back declared permissions, at once
      parameters:
        - {$ref: "#/components/parameters/Id"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PermissionChange"}}}
      responses:
        "200":
          description: The permissions.
          content: {application/json: {schema: {$ref: "#/components/schemas/PermissionState"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/permissions/revoke:
    post:
      tags: [plugin]
      operationId: revokePermissions
      x-admin: true
      summary: Take permissions back, at once
      parameters:
        - {$ref: "#/components/parameters/Id"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PermissionChange"}}}
      responses:
        "200":
          description: The permissions.
          content: {application/json: {schema: {$ref: "#/components/schemas/PermissionState"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/sandbox:
    get:
      tags: [plugin]
      operationId: getSandbox
      x-admin: true
      summary: See what a plugin's native code may reach
      parameters:
        - {$ref: "#/components/parameters/Id"}
      responses:
        "200":
          description: The sandbox.
          content: {application/json: {schema: {$ref: "#/components/schemas/SandboxState"}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      tags: [plugin]
      operationId: saveSandbox
      x-admin: true
      summary: Change what a plugin's native code may reach, and restart it
      parameters:
        - {$ref: "#/components/parameters/Id"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Sandbox"}}}
      responses:
        "200":
          description: The sandbox.
          content: {application/json: {schema: {$ref: "#/components/schemas/SandboxState"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/directories:
    get:
      tags: [plugin]
      operationId: getDirectories
      x-admin: true
      summary: Get a plugin's data and install directories, for the caller to open
      parameters:
        - {$ref: "#/components/parameters/Id"}
      responses:
        "200":
          description: The paths on the host's machine.
          content: {application/json: {schema: {$ref: "#/components/schemas/PluginDirectories"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/settings:
    get:
      tags: [plugin]
      operationId: getSettings
      summary: Read a plugin's typed settings
      parameters:
        - {$ref: "#/components/parameters/Id"}
      responses:
        "200":
          description: The declarations and the values.
          content: {application/json: {schema: {$ref: "#/components/schemas/SettingsState"}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      tags: [plugin]
      operationId: updateSettings
      summary: Change typed settings, all or none
      description: |
        Only declared keys of the right type. The plugin hears of the change.
      parameters:
        - {$ref: "#/components/parameters/Id"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/SettingValues"}}}
      responses:
        "200":
          description: The declarations and the values.
          content: {application/json: {schema: {$ref: "#/components/schemas/SettingsState"}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      tags: [plugin]
      operationId: saveSettings
      summary: The same as PATCH
      parameters:
        - {$ref: "#/components/parameters/Id"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/SettingValues"}}}
      responses:
        "200":
          description: The declarations and the values.
          content: {application/json: {schema: {$ref: "#/components/schemas/SettingsState"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins/{id}/panel:
    post:
      tags: [plugin]
      operationId: openPanel
      summary: Ask the open consoles to show a plugin's panel
      description: |
        Sends `ui.openPanel`, and answers with the panel's page in the console.
      parameters:
        - {$ref: "#/components/parameters/Id"}
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/PanelRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Opened"}
        default: {$ref: "#/components/responses/Error"}

  /v1/themes:
    get:
      tags: [plugin]
      operationId: listThemes
      summary: List the loaded plugins' themes, with their sanitised CSS
      responses:
        "200":
          description: The themes, by id.
          content: {application/json: {schema: {$ref: "#/components/schemas/ThemeList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/views:
    get:
      tags: [plugin]
      operationId: listViews
      summary: List the loaded plugins' views
      responses:
        "200":
          description: The views, in order.
          content: {application/json: {schema: {$ref: "#/components/schemas/ViewList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/services:
    get:
      tags: [plugin]
      operationId: listServices
      summary: List the plugins' background services
      responses:
        "200":
          description: The services, by plugin.
          content: {application/json: {schema: {$ref: "#/components/schemas/ServiceList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/clipboard:
    get:
      tags: [plugin]
      operationId: getClipboard
      summary: Read the clipboard that plugins share
      description: |
        It holds only what plugins wrote or the user handed over.
      responses:
        "200":
          description: Its newest text.
          content: {application/json: {schema: {$ref: "#/components/schemas/ClipboardText"}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      tags: [plugin]
      operationId: saveClipboard
      summary: Hand text to the clipboard that plugins share
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ClipboardText"}}}
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [plugin]
      operationId: clearClipboard
      summary: Empty that clipboard and its history
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/market/search:
    get:
      tags: [market]
      operationId: searchMarket
      x-admin: true
      summary: Find plugins across providers, best first
      description: |
        Answers from the cache, offline too. A stale provider is read in the background, and `market.changed` follows.
        One that was never read is waited for, 3 seconds at most. Without `q`, lists the providers' plugins in turn.
      parameters:
        - {name: q, in: query, schema: {type: string}}
        - {name: category, in: query, schema: {type: string}}
        - {$ref: "#/components/parameters/ProviderQuery"}
        - {name: limit, in: query, description: "1 to 100; 30 by default.", schema: {type: integer}}
        - {name: offset, in: query, schema: {type: integer}}
        - {name: locale, in: query, description: "The language of names, descriptions and safety notes, where an entry has it. By default the host's.", schema: {type: string}}
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/MarketResults"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/market/plugin:
    get:
      tags: [market]
      operationId: getMarketDetail
      x-admin: true
      summary: Get a plugin's entry, with its versions
      description: If several providers have the id and none is named, the answer is 409 `CONFLICT`.
      parameters:
        - {name: id, in: query, required: true, description: "The entry's id, which may hold a slash.", schema: {type: string}}
        - {$ref: "#/components/parameters/ProviderQuery"}
        - {name: locale, in: query, description: "The language of names, descriptions and safety notes, where an entry has it. By default the host's.", schema: {type: string}}
      responses:
        "200":
          description: The entry.
          content: {application/json: {schema: {$ref: "#/components/schemas/MarketDetail"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/market/install:
    post:
      tags: [market]
      operationId: installFromMarket
      x-admin: true
      summary: Install a plugin from a provider
      description: |
        The same two steps as `POST /v1/plugins`. The first downloads the package, with `market.progress` events, and
        reviews it. A yanked version is `VERSION_YANKED`; a package that is not what the catalogue says is `INTEGRITY`.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/MarketInstallRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Plugin"}
        default: {$ref: "#/components/responses/Error"}

  /v1/market/updates/check:
    post:
      tags: [market]
      operationId: checkUpdates
      x-admin: true
      summary: Look for newer versions, and review their packages
      description: Asks only the providers that the plugins came from.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/UpdateCheckRequest"}}}
      responses:
        "200":
          description: The updates, and the installed versions that are yanked.
          content: {application/json: {schema: {$ref: "#/components/schemas/UpdateCheck"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/market/updates/apply:
    post:
      tags: [market]
      operationId: applyUpdates
      x-admin: true
      summary: Install updates
      description: An update that asks for more is installed only with the digest of its review. One failure does not end the batch.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/UpdateRequest"}}}
      responses:
        "200":
          description: An outcome for each plugin that was named or, if none was, that has an update.
          content: {application/json: {schema: {$ref: "#/components/schemas/UpdateOutcomes"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/market/auto-update/{id}:
    put:
      tags: [market]
      operationId: setAutoUpdate
      x-admin: true
      summary: Say whether an installed plugin takes, unasked, updates that ask for nothing more
      parameters: [{$ref: "#/components/parameters/Id"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/AutoUpdateRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Plugin"}
        default: {$ref: "#/components/responses/Error"}

  /v1/market/providers:
    get:
      tags: [market]
      operationId: listMarketProviders
      x-admin: true
      summary: List the market's providers, without contacting them
      responses:
        "200":
          description: The providers.
          content: {application/json: {schema: {$ref: "#/components/schemas/MarketProviderList"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [market]
      operationId: addMarketProvider
      x-admin: true
      summary: Add a provider
      description: It is read first, and not added if that fails. One that takes more than 15 seconds is added while it loads.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/MarketProviderRequest"}}}
      responses:
        "201":
          description: The provider.
          content: {application/json: {schema: {$ref: "#/components/schemas/MarketProvider"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/market/providers/{id}:
    delete:
      tags: [market]
      operationId: removeMarketProvider
      x-admin: true
      summary: Remove a provider, by its id or name
      description: Its plugins go on working, and get no updates unless it is added again.
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/market/refresh:
    post:
      tags: [market]
      operationId: refreshMarket
      x-admin: true
      summary: Read one provider now, or all
      description: Waits 15 seconds at most.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/MarketRefreshRequest"}}}
      responses:
        "200":
          description: How each fared.
          content: {application/json: {schema: {$ref: "#/components/schemas/MarketProviderList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/command-palette/search:
    get:
      tags: [commandPalette]
      operationId: searchCommands
      summary: Find commands, best first
      description: |
        Ranked by match and recent use. Case, accents and a typo are forgiven, and pinyin finds Chinese titles.
      parameters:
        - {name: q, in: query, schema: {type: string}}
        - {name: limit, in: query, description: "1 to 200; 50 by default.", schema: {type: integer}}
        - {$ref: "#/components/parameters/SessionQuery"}
      responses:
        "200":
          description: The commands.
          content: {application/json: {schema: {$ref: "#/components/schemas/CommandList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/command-palette/execute:
    post:
      tags: [commandPalette]
      operationId: executeCommand
      summary: Run a command
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CommandRequest"}}}
      responses:
        "200":
          description: It has run.
          content: {application/json: {schema: {$ref: "#/components/schemas/CommandResult"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/command-palette/shortcuts:
    get:
      tags: [commandPalette]
      operationId: listShortcuts
      summary: List the keys that plugins' settings bind to commands
      responses:
        "200":
          description: The shortcuts, those of the plugin installed first at the front.
          content: {application/json: {schema: {$ref: "#/components/schemas/ShortcutList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/command-palette/recent:
    get:
      tags: [commandPalette]
      operationId: listRecentCommands
      summary: List the commands last run, newest first
      parameters:
        - {$ref: "#/components/parameters/SessionQuery"}
      responses:
        "200":
          description: The commands.
          content: {application/json: {schema: {$ref: "#/components/schemas/CommandList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/audit:
    get:
      tags: [admin]
      operationId: listAudit
      summary: Query the audit log
      parameters:
        - {name: user, in: query, description: "For administrators: a member's id, or `all`. By default the caller's own entries.", schema: {type: string}}
        - {name: pluginId, in: query, schema: {type: string}}
        - {name: action, in: query, schema: {type: string}}
        - {name: outcome, in: query, description: "`ok` or an error code.", schema: {type: string}}
        - {name: failed, in: query, description: "Only entries whose outcome is not `ok`.", schema: {type: boolean}}
        - {name: actor, in: query, description: "A token's id, `plugin` or `host`.", schema: {type: string}}
        - {name: since, in: query, description: Only entries that began then or later., schema: {type: string, format: date-time}}
        - {name: until, in: query, description: Only entries that began earlier., schema: {type: string, format: date-time}}
        - {name: after, in: query, description: "The `latest` of an earlier answer, for what is new since.", schema: {type: integer, format: int64}}
        - {name: before, in: query, description: "The `next` of the page before.", schema: {type: integer, format: int64}}
        - {name: limit, in: query, description: "1 to 1,000; 100 by default.", schema: {type: integer}}
        - {$ref: "#/components/parameters/Shared"}
      responses:
        "200":
          description: The entries, newest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/AuditPage"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/audit/calls:
    get:
      tags: [admin]
      operationId: getCallStats
      summary: Count and time the calls of the last hour, day or week
      parameters:
        - name: span
          in: query
          description: "`hour` (the default) has 60 buckets of a minute, `day` 48 of half an hour, `week` 56 of three hours."
          schema: {x-go-type: string, type: string, enum: [hour, day, week]}
      responses:
        "200":
          description: The figures. A call counts once it has ended, in the bucket in which it began.
          content: {application/json: {schema: {$ref: "#/components/schemas/CallStats"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/embedding/origins:
    get:
      tags: [admin]
      operationId: listAllowedOrigins
      summary: List the origins whose pages may embed the card
      responses:
        "200":
          description: The origins, oldest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/AllowedOriginList"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [admin]
      operationId: allowOrigin
      summary: Let the pages of an origin embed the card
      description: |
        Opens `/card.js` and the card's routes, and no others, to that origin. Its pages still need a token.
        Allowing an origin again changes nothing.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/OriginRequest"}}}
      responses:
        "200":
          description: The origin, as browsers write it.
          content: {application/json: {schema: {$ref: "#/components/schemas/AllowedOrigin"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/embedding/origins/{id}:
    delete:
      tags: [admin]
      operationId: removeAllowedOrigin
      summary: Shut an origin out again, and close its connections
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/confinement:
    get:
      tags: [admin]
      operationId: getConfinement
      x-admin: true
      summary: Say how plugins are confined on this machine, and whether Node is there
      responses:
        "200":
          description: The findings.
          content: {application/json: {schema: {$ref: "#/components/schemas/FindingList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/examples:
    get:
      tags: [plugin]
      operationId: listExamples
      x-admin: true
      summary: List the bundled plugins, each with its review
      description: The review's digest lets a client that has shown it install in one request.
      responses:
        "200":
          description: The bundled plugins, by id.
          content: {application/json: {schema: {$ref: "#/components/schemas/ExampleList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/events:
    get:
      tags: [admin]
      operationId: streamEvents
      security: [{token: [owner, viewer, card]}]
      summary: Follow events over a WebSocket
      description: |
        Send the token in `Authorization` or, from a browser, offer the two subprotocols `plughost` and
        `bearer.<token>`. Each message is one `Event`; the first is `snapshot`. A client that falls behind is closed
        with status 1013 and recovers by reconnecting; one whose token is revoked is closed with 1008.
      parameters:
        - name: session
          in: query
          description: Says that the client shows only the cards of this session. It hears only card events, and makes no other `auto` session wait.
          schema: {type: string}
      responses:
        "101":
          description: A stream of events.
          content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/tokens:
    get:
      tags: [admin]
      operationId: listTokens
      summary: List tokens
      responses:
        "200":
          description: The tokens, oldest first, without their values.
          content: {application/json: {schema: {$ref: "#/components/schemas/TokenList"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [admin]
      operationId: createToken
      summary: Create a token
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TokenRequest"}}}
      responses:
        "201": {$ref: "#/components/responses/NewToken"}
        default: {$ref: "#/components/responses/Error"}

  /v1/tokens/{id}:
    delete:
      tags: [admin]
      operationId: revokeToken
      summary: Revoke a token and end its sessions
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/consents/review:
    post:
      tags: [admin]
      operationId: reviewConsent
      summary: Read an MCP client's request for access
      description: >-
        MCP clients sign in by OAuth, at the endpoints that `/.well-known/oauth-authorization-server` lists. This is what
        the page at `/oauth/authorize` shows of such a request. It fails if the client or its redirect URI is not sound.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ConsentQuery"}}}
      responses:
        "200":
          description: Who asks, and where the answer goes.
          content: {application/json: {schema: {$ref: "#/components/schemas/ConsentReview"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/consents:
    post:
      tags: [admin]
      operationId: giveConsent
      summary: Allow an MCP client's request for access
      description: The client gets an agent token of the caller's when it redeems the code, which lasts five minutes.
      x-carries-secret: true
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ConsentRequest"}}}
      responses:
        "200":
          description: Where to send the browser.
          content: {application/json: {schema: {$ref: "#/components/schemas/ConsentGiven"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/sign-in-links:
    post:
      tags: [admin]
      operationId: createSignInLink
      summary: Make a link that signs one browser in
      description: |
        The link is the console's address with `#signin=<code>`. It works once, for 15 minutes.
        On a team host only the command line on the server may make one with the role `owner`.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/SignInLinkRequest"}}}
      responses:
        "201":
          description: The link.
          content: {application/json: {schema: {$ref: "#/components/schemas/SignInLink"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/sign-in-links/{id}:
    delete:
      tags: [admin]
      operationId: cancelSignInLink
      summary: Make a sign-in link useless
      description: It succeeds too if the link was used or has expired.
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/sign-out:
    post:
      tags: [admin]
      operationId: signOut
      summary: Revoke the caller's own token
      security: [{token: [owner, viewer]}]
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/clients:
    get:
      tags: [admin]
      operationId: listClients
      x-admin: true
      summary: Say what connects each known MCP client on the host's machine
      description: The entries are those of `plughost connect --print`, and hold no token. No client's file is read or written.
      responses:
        "200":
          description: The clients, whether or not they are installed.
          content: {application/json: {schema: {$ref: "#/components/schemas/ClientSetupList"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/members:
    get:
      tags: [admin]
      operationId: listMembers
      x-admin: true
      summary: List the team's members, with those invited and those removed
      responses:
        "200":
          description: The members, oldest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/MemberList"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [admin]
      operationId: inviteMember
      x-admin: true
      summary: Let whoever signs in with a verified email join
      description: No mail is sent. Someone who was removed joins as a new member. Inviting a member again takes nothing away.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Invitation"}}}
      responses:
        "201":
          description: The member.
          content: {application/json: {schema: {$ref: "#/components/schemas/Member"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/members/{id}:
    patch:
      tags: [admin]
      operationId: updateMember
      x-admin: true
      summary: Promote or demote a member
      description: It holds from their next request. Only the command line on the server may demote the last administrator.
      parameters: [{$ref: "#/components/parameters/Id"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/MemberUpdate"}}}
      responses:
        "200":
          description: The member.
          content: {application/json: {schema: {$ref: "#/components/schemas/Member"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [admin]
      operationId: removeMember
      x-admin: true
      summary: Remove a member, end their tokens, calls and processes, and erase their secrets and data
      description: They stay out until they are invited again. Only the command line on the server may remove the last administrator.
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /v1/sign-in/begin:
    post:
      tags: [admin]
      operationId: beginProviderSignIn
      summary: Begin a sign-in through the team's OpenID Connect provider
      description: The caller keeps `attempt` to itself and opens `url`. The provider sends the browser to `/sign-in/callback`.
      security: []
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/ProviderSignInRequest"}}}
      responses:
        "200":
          description: The attempt.
          content: {application/json: {schema: {$ref: "#/components/schemas/ProviderSignIn"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/sign-in/finish:
    post:
      tags: [admin]
      operationId: finishProviderSignIn
      x-carries-secret: true
      summary: Trade the provider's code for a token that expires
      description: 403 says that the person is no member, and why.
      security: []
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ProviderAnswer"}}}
      responses:
        "201": {$ref: "#/components/responses/NewToken"}
        default: {$ref: "#/components/responses/Error"}

  /v1/sign-in:
    get:
      tags: [admin]
      operationId: getSignInOptions
      summary: Say whether people sign in through a provider
      security: []
      responses:
        "200":
          description: The options.
          content: {application/json: {schema: {$ref: "#/components/schemas/SignInOptions"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [admin]
      operationId: signIn
      summary: Trade a sign-in link's code for a token
      security: []
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/SignInRequest"}}}
      responses:
        "201": {$ref: "#/components/responses/NewToken"}
        default: {$ref: "#/components/responses/Error"}

  /v1/host:
    get:
      tags: [admin]
      operationId: getHost
      security: [{token: [owner, agent, viewer, card]}]
      summary: Describe the host and the caller's token
      responses:
        "200":
          description: The host.
          content: {application/json: {schema: {$ref: "#/components/schemas/Host"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/host/stop:
    post:
      tags: [admin]
      operationId: stopHost
      x-admin: true
      summary: Stop the host, as SIGTERM does
      description: It answers at once. In a cluster, only the node that answers stops.
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /healthz:
    get:
      tags: [admin]
      operationId: getHealth
      summary: Check that the host answers, under any Host
      security: []
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /readyz:
    get:
      tags: [admin]
      operationId: getReadiness
      summary: Check that the host can take calls, under any Host
      description: 503 `NOT_AVAILABLE` while the database does not answer, and once the host has been told to stop.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        default: {$ref: "#/components/responses/Error"}

  /metrics:
    get:
      tags: [admin]
      operationId: getMetrics
      x-admin: true
      summary: Get the host's metrics for Prometheus
      security: [{token: [owner, viewer]}]
      responses:
        "200":
          description: Prometheus's text format.
          content: {text/plain: {}}
        default: {$ref: "#/components/responses/Error"}

  /openapi.yaml:
    get:
      tags: [admin]
      operationId: getOpenAPI
      summary: Get this document; /docs shows it as a page
      security: []
      responses:
        "200":
          description: The document.
          content: {application/yaml: {}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}
    Key: {name: key, in: path, required: true, description: The key that the manifest declares., schema: {type: string}}
    ProviderQuery: {name: provider, in: query, description: A provider's id or name., schema: {type: string}}
    RequestId: {name: requestId, in: path, required: true, schema: {type: string}}
    Shared:
      name: shared
      in: query
      description: Concern what the whole team shares, instead of the caller's own. Only for an administrator, on a team's host.
      schema: {type: boolean}
    SessionQuery: {name: session_id, in: query, description: "Default: the token's own session.", schema: {type: string}}

  responses:
    Ok:
      description: Done.
      content: {application/json: {schema: {$ref: "#/components/schemas/Done"}}}
    Opened:
      description: Done, with the URL for the caller to open if there is one.
      content: {application/json: {schema: {$ref: "#/components/schemas/ActionResult"}}}
    Error:
      description: The request failed.
      content: {application/json: {schema: {$ref: "#/components/schemas/Failure"}}}
    Plugin:
      description: The plugin.
      content: {application/json: {schema: {$ref: "#/components/schemas/PluginDetail"}}}
    Session:
      description: The session.
      content: {application/json: {schema: {$ref: "#/components/schemas/SessionInfo"}}}
    NewToken:
      description: The token. Its value is shown only here.
      content: {application/json: {schema: {$ref: "#/components/schemas/IssuedToken"}}}

  schemas:
    Done:
      type: object
      required: [ok]
      properties:
        ok: {type: boolean}
    Failure:
      type: object
      required: [ok, errorCode, message]
      properties:
        ok: {type: boolean, enum: [false]}
        errorCode: {type: string, example: SETUP_REQUIRED}
        message: {type: string}
        problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
        setup: {$ref: "#/components/schemas/Assessment"}
        setupUrl: {type: string, description: "Opens the plugin's card in the console (`/setup/<plugin id>`). It is no credential."}
        review: {$ref: "#/components/schemas/Review"}
        import: {$ref: "#/components/schemas/ImportReview"}
        interaction: {$ref: "#/components/schemas/Card"}
        approvalUrl: {type: string, description: Opens an approval card in the console. It is no credential.}
        guidance: {type: string, description: "For the `im` surface: words for the user that are safe to post in a chat."}
        setupPlanReplaced: {type: string, description: Why the host showed its own plan instead of the agent's.}
        manual: {type: array, items: {$ref: "#/components/schemas/Document"}}
        content: {type: string}
        result: {type: object, additionalProperties: true, description: "With `TOOL_FAILED`, an MCP server's whole result."}
        rpcError:
          type: object
          description: With `MCP_ERROR`, the JSON-RPC error with which an MCP server answered.
          required: [code, message]
          properties:
            code: {type: integer}
            message: {type: string}
            data: {}
    Problem:
      type: object
      required: [file, message]
      properties:
        file: {type: string}
        field: {type: string}
        message: {type: string}

    CallRequest:
      type: object
      additionalProperties: false
      required: [ghost_id, tool]
      properties:
        ghost_id: {type: string}
        tool: {type: string}
        args: {type: object, additionalProperties: true, description: Passed to the plugin unchecked.}
        attachments:
          type: array
          items: {type: string}
          description: "Up to 4 images, videos or sounds, as absolute paths or `cindy-media://` URLs. The plugin gets their hashes."
        dir: {type: string, description: An absolute folder or file that the plugin may upload once.}
        save_dir: {type: string, description: An absolute folder in which the plugin may save new files.}
        grant_only: {type: boolean, description: "Hand over up to 32 attachments, and run no tool."}
        setup_plan:
          type: object
          description: The agent's wording and order for the setup card. An invalid plan is replaced by the host's.
          properties:
            assessment_revision: {type: integer}
            intro: {type: string}
            steps:
              type: array
              items:
                type: object
                properties:
                  id: {type: string}
                  requirement_refs: {type: array, items: {type: string}}
                  title: {type: string}
                  description: {type: string}
                  action_id: {type: string}
        session_id: {type: string, description: "Default: the token's own session."}
      example: {ghost_id: hello, tool: greet, args: {name: Ada}}
    CallResult:
      type: object
      required: [ok, result]
      properties:
        ok: {type: boolean}
        result: {nullable: true, description: Any JSON value. Its `xdt_` fields are repeated beside it.}
        setup: {$ref: "#/components/schemas/Assessment"}
        setupPlanReplaced: {type: string, description: Why the host showed its own plan instead of the agent's.}
        hint: {type: string}
    Document:
      x-go-type: plugin.Document
      type: object
      required: [name, description]
      properties:
        name: {type: string}
        description: {type: string}
    ManualPage:
      type: object
      required: [ok, manual, content]
      properties:
        ok: {type: boolean}
        manual: {type: array, items: {$ref: "#/components/schemas/Document"}}
        content: {type: string}
    Roster:
      type: object
      required: [ok, roster]
      properties:
        ok: {type: boolean}
        roster: {type: string, description: Empty when the session can use no plugin.}
    SkillList:
      type: object
      required: [ok, skills]
      properties:
        ok: {type: boolean}
        skills:
          type: array
          items:
            type: object
            required: [id, pluginId, name, description]
            properties:
              id: {type: string}
              pluginId: {type: string}
              name: {type: string}
              description: {type: string}
    SkillText:
      type: object
      required: [ok, id, content]
      properties:
        ok: {type: boolean}
        id: {type: string}
        content: {type: string}
        files: {type: array, items: {type: string}, description: The other text files of the skill.}
    MediaRequest:
      type: object
      additionalProperties: false
      required: [action]
      description: "`list_models`; then `prepare`, which says what `body` takes; then `request`, which runs once."
      properties:
        action: {x-go-type: string, type: string, enum: [list_models, prepare, request, poll]}
        capability: {type: string, example: image.generate}
        model_id: {type: string}
        provider_id: {type: string}
        invocation_id: {type: string}
        body: {type: object, additionalProperties: true}
        session_id: {type: string}
    MediaResult:
      type: object
      additionalProperties: true
      required: [ok]
      properties:
        ok: {type: boolean}
        models: {type: array, items: {type: object, additionalProperties: true}}
        invocation_id: {type: string}
        status: {type: string}
        xdt_image_urls: {type: array, items: {type: string}}
    AgentPlugin:
      type: object
      required: [id, name, tools]
      properties:
        id: {type: string}
        name: {type: string}
        command: {type: string}
        recall: {type: string, description: When to use the plugin.}
        manual: {type: array, items: {$ref: "#/components/schemas/Document"}}
        setup: {$ref: "#/components/schemas/Assessment"}
        tools: {type: array, items: {$ref: "#/components/schemas/Tool"}}
        toolsUnknown: {type: string, description: "Set while an MCP server has not yet listed its tools, to what an agent can do about it."}
    Tool:
      x-go-type: plugin.Tool
      type: object
      required: [name, description]
      properties:
        name: {type: string}
        description: {type: string}
        parameters: {type: object, additionalProperties: true, description: A JSON Schema.}

    Surface:
      x-go-type: permission.Surface
      type: string
      enum: [auto, interactive, headless, im]
      description: |
        What a call does when it needs the user. `interactive` waits; `headless` and `im` answer at once; `auto`
        waits if an owner's console is connected.
    Mode:
      x-go-type: permission.Mode
      type: string
      enum: [agent, plan]
      description: Plan mode lists no plugin and refuses every call.
    PermissionMode:
      x-go-type: permission.Prompting
      type: string
      enum: [ask, auto]
      description: "`auto` is Full Access, which the token's ceiling must allow. It never skips setup."
    SessionSettings:
      type: object
      additionalProperties: false
      properties:
        surface: {$ref: "#/components/schemas/Surface"}
        workdir: {type: string, maxLength: 4096, description: An absolute path., x-go-type-skip-optional-pointer: false}
        mode: {$ref: "#/components/schemas/Mode"}
        permissionMode: {$ref: "#/components/schemas/PermissionMode"}
    SessionInfo:
      type: object
      required: [id, tokenId, surface, mode, permissionMode, createdAt]
      properties:
        id: {type: string}
        tokenId: {type: string}
        surface: {$ref: "#/components/schemas/Surface"}
        workdir: {type: string}
        mode: {$ref: "#/components/schemas/Mode"}
        permissionMode: {$ref: "#/components/schemas/PermissionMode"}
        createdAt: {type: string, format: date-time}
    SessionList:
      type: object
      required: [sessions]
      properties:
        sessions: {type: array, items: {$ref: "#/components/schemas/SessionInfo"}}

    Assessment:
      x-go-type: plugin.Assessment
      x-go-type-skip-optional-pointer: false
      type: object
      description: Every group must hold, through any one of its items.
      required: [state, revision, groups]
      properties:
        state: {type: string, enum: [ready, required]}
        revision: {type: integer, format: int64}
        reauthSuggest:
          type: object
          description: The plugin is ready, but its default account lacks declared scopes. A `setup_plan` asks for them.
          required: [ghostId, secretKey, missingScopes, missingScopeCount, requirement]
          properties:
            ghostId: {type: string}
            secretKey: {type: string}
            missingScopes: {type: array, items: {type: string}}
            missingScopeCount: {type: integer}
            requirement:
              type: object
              required: [ref, kind, label, action]
              properties:
                ref: {type: string}
                kind: {type: string}
                label: {type: string}
                action: {$ref: "#/components/schemas/Action"}
        groups:
          type: array
          items:
            type: object
            required: [id, mode, items]
            properties:
              id: {type: string}
              mode: {type: string, enum: [any_of]}
              items:
                type: array
                items:
                  type: object
                  required: [ref, kind, label, state, actions]
                  properties:
                    ref: {type: string}
                    kind: {type: string, enum: [secret, oauth, connection, plugin_config, client_config]}
                    label: {type: string}
                    description: {type: string}
                    state: {$ref: "#/components/schemas/ItemState"}
                    actions: {type: array, items: {$ref: "#/components/schemas/Action"}}
                    shared: {type: boolean, description: "Only an administrator can provide it, so it has no action."}
    ItemState:
      x-go-type: plugin.ItemState
      type: string
      enum: [missing, expired, satisfied]
    Action:
      x-go-type: plugin.Action
      type: object
      required: [id, kind]
      properties:
        id: {type: string}
        kind: {type: string, enum: [inline_form, oauth_connect, open_plugin_settings, manage_connection, open_client_settings]}
        form:
          type: object
          required: [fields]
          properties:
            fields:
              type: array
              items: {$ref: "#/components/schemas/Field"}

    Field:
      x-go-type: plugin.Field
      type: object
      required: [id, type, label, required, maxLength]
      properties:
        id: {type: string}
        type: {type: string, enum: [secret, text, number, boolean, directory, file], description: "Only a `secret` is hidden. Giving a `directory` or `file` grants it to the server."}
        options: {type: array, items: {type: string}, description: The only values that it takes.}
        multiple: {type: boolean, description: "It takes several values, one to a line."}
        label: {type: string}
        description: {type: string}
        externalLink:
          type: object
          description: Where to get the credential. On cards only.
          required: [url]
          properties:
            url: {type: string}
        required: {type: boolean}
        maxLength: {type: integer}

    Destination:
      x-go-type: plugin.Destination
      type: object
      description: Who receives a credential. It comes from the host, and is shown above any text of the agent's.
      required: [hosts]
      properties:
        hosts: {type: array, items: {type: string}}
        signInHost: {type: string}
        nativeCode: {type: boolean, description: The plugin's own code is given the value.}
        command: {type: string, description: The MCP server that is given it.}

    Card:
      x-go-type: interaction.Card
      x-go-type-skip-optional-pointer: false
      type: object
      description: A whole snapshot. Ignore one whose revision is not above the one that you hold.
      required: [kind, requestId, revision, ghost, waiting, createdAt]
      properties:
        kind: {type: string, description: "`plugin_setup` has `steps`; `approval`, `plugin_confirm` and `directory_pick` have a `question`. Show a kind that you do not know as a plain waiting line."}
        requestId: {type: string}
        sessionId: {type: string}
        tokenId: {type: string, description: The token whose session that is.}
        revision: {type: integer, format: int64}
        createdAt: {type: string, format: date-time}
        waiting: {type: boolean, description: "A call waits behind the card. It turns false when the caller's hold ends first; that call will not run."}
        tool: {type: string, description: The tool that was called.}
        terminal: {type: boolean, description: "The card has ended, and is dismissed 700 ms later."}
        outcome: {$ref: "#/components/schemas/Outcome"}
        ghost:
          type: object
          required: [id, name]
          properties:
            id: {type: string}
            name: {type: string}
            iconDataUrl: {type: string}
        intro: {type: string, description: The agent's words.}
        planned: {type: boolean, description: The steps' titles and descriptions are the agent's words too.}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        settingsUrl: {type: string, description: "The console's page for the plugin's own settings, if it has some."}
        question: {$ref: "#/components/schemas/Question"}
        readOnly: {type: boolean, description: "A viewer's copy: no links, actions, arguments or words of an agent or plugin."}
        notice: {type: string, description: "On a viewer's copy: where to finish. On a question whose details are out of this node's reach: why it can only be refused."}
    Question:
      x-go-type: interaction.Question
      type: object
      description: Answer with `run_action` and one of `choices` as the `actionId`; `cancel` refuses.
      required: [topic, choices]
      properties:
        topic:
          type: string
          enum: [tool, root, attachments, dir, save_dir, read, write, delete, connection, host, confirm, pick]
          description: |
            `tool`: may the card's tool run? `root`: may agents work in this folder? `attachments`, `dir`, `read`: may the plugin
            read these paths? `save_dir`, `write`: may it write here? `connection`: add this host, with a token that the
            plugin's page took? `host`: may it fetch from this undeclared host? `confirm`: the plugin's own question.
            `delete`: may it delete this? `pick`: choose a folder, and send it as `value`.
        subjects: {type: array, items: {type: string}, description: The paths or the host in question.}
        arguments: {type: string, description: The call's arguments as JSON text.}
        argumentsCut: {type: boolean, description: Only the first 256 KiB are shown.}
        text: {type: string, description: The plugin's own words.}
        confirmText: {type: string}
        cancelText: {type: string}
        danger: {type: boolean}
        choices: {type: array, items: {type: string, enum: [once, session, always, allow, deny]}}
    Outcome:
      x-go-type: interaction.Outcome
      type: string
      enum: [ready, allowed, denied, cancelled, unavailable, timeout]
    Step:
      x-go-type: interaction.Step
      type: object
      description: Steps with one `groupId` are alternatives.
      required: [id, groupId, groupMode, title, description, phase, state]
      properties:
        id: {type: string}
        groupId: {type: string}
        groupMode: {type: string, enum: [any_of]}
        title: {type: string}
        description: {type: string}
        phase: {type: string, enum: [pending, action_running, waiting_external, verifying, satisfied, failed, cancelled]}
        state: {$ref: "#/components/schemas/ItemState"}
        label: {type: string, description: The manifest's name for what the step sets up.}
        destination: {$ref: "#/components/schemas/Destination"}
        action: {$ref: "#/components/schemas/Action"}
        errorCode:
          type: string
          enum: [ACTION_FAILED, ACTION_STALE, AUTH_CANCELLED, AUTH_FAILED, AUTH_NETWORK, AUTH_SERVICE_UNAVAILABLE, INLINE_INVALID,
                 INLINE_UNAVAILABLE, SAVE_FAILED, WINDOW_CLOSED, TARGET_UNAVAILABLE, ASSESSMENT_FAILED, TIMEOUT]
        errorMessage: {type: string}
    InteractionList:
      type: object
      required: [interactions]
      properties:
        interactions: {type: array, items: {$ref: "#/components/schemas/Card"}}
    InteractionCommand:
      type: object
      required: [kind, expectedRevision]
      properties:
        kind: {x-go-type: interaction.CommandKind, type: string, enum: [run_action, cancel]}
        actionId: {type: string}
        expectedRevision: {type: integer, format: int64}
        value: {type: string, maxLength: 4096, description: The folder that answers a `pick`.}
    InteractionSecret:
      type: object
      required: [actionId, expectedRevision, value]
      properties:
        actionId: {type: string}
        expectedRevision: {type: integer, format: int64}
        value: {type: string}
    ActionResult:
      type: object
      required: [ok]
      properties:
        ok: {type: boolean}
        openUrl:
          type: string
          description: |
            A provider's sign-in page, or a page of the console: `/plugins/<id>/settings`, `/plugins/<id>/credentials`
            (an OAuth client or a connection) or `/settings/providers`.
    ApprovalRequest:
      type: object
      required: [tool]
      properties:
        tool: {type: string}
        session: {type: string, description: "From the `approvalUrl`. Without it, only `always` is offered."}
    OpenedApproval:
      type: object
      required: [ok]
      properties:
        ok: {type: boolean}
        interaction: {$ref: "#/components/schemas/Card"}
    OpenedSetup:
      type: object
      required: [ok, setup]
      properties:
        ok: {type: boolean}
        setup: {$ref: "#/components/schemas/Assessment"}
        interaction: {$ref: "#/components/schemas/Card"}

    SecretValue:
      type: object
      required: [value]
      properties:
        value: {type: string, description: "At most 4,096 characters, or 32,000 for a local MCP server."}
    SecretList:
      type: object
      required: [secrets]
      properties:
        secrets: {type: array, items: {$ref: "#/components/schemas/SecretStatus"}}
    SecretStatus:
      x-go-type: setup.SecretStatus
      type: object
      required: [key, label, saved]
      properties:
        key: {type: string}
        label: {type: string}
        saved: {type: boolean}
        expired: {type: boolean, description: The service refused it.}
        shared: {type: boolean, description: "It is the team's to provide, and has no tail or value."}
        tail: {type: string, description: The last 4 characters of a value of 12 or more.}
        value: {type: string, description: The value of an MCP server's setting that is no secret.}
        field: {$ref: "#/components/schemas/Field"}
    OAuthList:
      type: object
      required: [oauth]
      properties:
        oauth: {type: array, items: {$ref: "#/components/schemas/OAuthStatus"}}
    OAuthStatus:
      x-go-type: setup.OAuthStatus
      type: object
      required: [key, label, clientConfigured, clientCustom, redirectUri, accounts]
      properties:
        key: {type: string}
        label: {type: string}
        clientConfigured: {type: boolean}
        clientCustom: {type: boolean}
        shared: {type: boolean, description: "The team provides the accounts, which have no label."}
        redirectUri: {type: string, description: The exact text to register with the provider.}
        issuer: {type: string, description: "For a remote MCP server that has asked for a sign-in, who provides it."}
        lastError: {type: string, description: "Why the latest sign-in failed, until another starts."}
        accounts:
          type: array
          items:
            type: object
            required: [id, label, status, isDefault, createdAt, scopeStale]
            properties:
              id: {type: string}
              label: {type: string, nullable: true}
              status: {type: string, enum: [connected, expired]}
              isDefault: {type: boolean}
              createdAt: {type: integer, format: int64, description: Milliseconds since 1970.}
              signedInAt: {type: integer, format: int64, description: "The latest sign-in, in the same unit."}
              avatarDataUrl: {type: string, nullable: true}
              scopeStale: {type: boolean, description: The grant lacks a declared scope.}
    OAuthClient:
      type: object
      required: [clientId]
      properties:
        clientId: {type: string}
        clientSecret: {type: string}
    DefaultAccount:
      type: object
      required: [accountId]
      properties:
        accountId: {type: string}
    Redirect:
      type: object
      required: [redirectUri]
      properties:
        redirectUri:
          type: string
          description: "`http://` with `localhost`, `127.0.0.1` or `[::1]`, a port and any path."
          example: http://localhost:8976/oauth/callback

    PastedCallback:
      type: object
      required: [url]
      properties:
        url: {type: string}
    ConnectionList:
      type: object
      required: [connections]
      properties:
        connections: {type: array, items: {$ref: "#/components/schemas/ConnectionsStatus"}}
    ConnectionsStatus:
      x-go-type: setup.ConnectionsStatus
      type: object
      required: [key, label, maxConnections, connections]
      properties:
        key: {type: string}
        label: {type: string}
        hint: {type: string}
        maxConnections: {type: integer}
        shared: {type: boolean, description: "The team provides the connections, which have no tail."}
        connections: {type: array, items: {$ref: "#/components/schemas/Connection"}}
    Connection:
      x-go-type: setup.ConnectionStatus
      type: object
      required: [id, host, label, isDefault, tail]
      properties:
        id: {type: string}
        host: {type: string, description: With its port unless that is 443.}
        label: {type: string, nullable: true}
        isDefault: {type: boolean}
        tail: {type: string, nullable: true}
        expired: {type: boolean, description: The service refused its token.}
    ConnectionRequest:
      type: object
      required: [host, token]
      properties:
        host: {type: string, example: "gitlab.example.com:8443"}
        token: {type: string}
        label: {type: string}
    SavedConnection:
      type: object
      required: [ok, connection]
      properties:
        ok: {type: boolean}
        connection: {$ref: "#/components/schemas/Connection"}
    DefaultConnection:
      type: object
      required: [connectionId]
      properties:
        connectionId: {type: string}
    ProviderModels:
      type: object
      additionalProperties: false
      description: The model to use for each kind that the provider serves; at least one.
      properties:
        text: {type: string, maxLength: 256}
        image: {type: string, maxLength: 256}
        embedding: {type: string, maxLength: 256}
    ProviderRequest:
      type: object
      additionalProperties: false
      required: [baseUrl, models]
      properties:
        baseUrl: {type: string, maxLength: 2048, example: "https://api.openai.com/v1"}
        apiKey:
          type: string
          x-go-type-skip-optional-pointer: false
          description: Left out, the saved key stays unless `baseUrl` changes. Empty means none.
        models: {$ref: "#/components/schemas/ProviderModels"}
    Provider:
      type: object
      required: [id, baseUrl, keySaved, models]
      properties:
        id: {type: string}
        baseUrl: {type: string}
        keySaved: {type: boolean}
        expired: {type: boolean, description: The provider refused the key.}
        models: {$ref: "#/components/schemas/ProviderModels"}
    ProviderList:
      type: object
      required: [providers]
      properties:
        providers: {type: array, items: {$ref: "#/components/schemas/Provider"}}

    Approval:
      x-go-type: plugin.Approval
      type: string
      enum: [allow, ask]
      description: "`ask` holds each call of a tool that is not low risk until the user approves. Ghosts default to `allow`."
    PolicyUpdate:
      type: object
      additionalProperties: false
      properties:
        approval: {$ref: "#/components/schemas/Approval"}
        disabledIn:
          type: array
          maxItems: 1000
          items: {type: string, maxLength: 4096}
          description: The absolute folders in and below which the plugin is switched off. Replaces the list.
        onlyIn:
          type: array
          maxItems: 1000
          items: {type: string, maxLength: 4096}
          description: If it has any, the absolute folders in and below which alone the plugin can be used. Replaces the list.
        tools:
          type: object
          maxProperties: 4000
          additionalProperties: {type: boolean}
          description: Switches the named tools on or off.
    HostRequest:
      type: object
      required: [host]
      properties:
        host: {type: string, maxLength: 253}
    RootRequest:
      type: object
      required: [path]
      properties:
        path: {type: string, maxLength: 4096}
    GrantInfo:
      type: object
      required: [id, kind, subject, createdAt]
      properties:
        id: {type: string}
        kind: {x-go-type: permission.GrantKind, type: string, enum: [tool, root, attachment, host, disabled_in]}
        pluginId: {type: string, description: Absent for a root.}
        subject: {type: string, description: "The tool, folder, content hash or host."}
        createdAt: {type: string, format: date-time}
    GrantList:
      type: object
      required: [grants]
      properties:
        grants: {type: array, items: {$ref: "#/components/schemas/GrantInfo"}}
    DirectoryList:
      type: object
      required: [path, directories]
      properties:
        path: {type: string}
        parent: {type: string}
        directories: {type: array, items: {type: string}, description: Their absolute paths.}
        truncated: {type: boolean}
    PageRequest:
      type: object
      additionalProperties: false
      required: [page]
      properties:
        page: {x-go-type: string, type: string, enum: [settings, panel, view]}
        view: {type: string, description: The view's own id.}
        workspace: {type: string, description: The folder that a panel or view works on.}
        theme: {x-go-type: string, type: string, enum: [light, dark]}
    OpenedPage:
      type: object
      required: [url, expiresAt]
      properties:
        url: {type: string}
        expiresAt: {type: string, format: date-time}
        height: {type: integer, description: "In pixels. Absent: fit to content."}
    PageInfo:
      x-go-type-skip-optional-pointer: false
      type: object
      required: [title]
      properties:
        title: {type: string, description: Empty if the manifest gives none.}
        width: {type: integer}
        height: {type: integer}
    Badge:
      type: object
      required: [pluginId, unread]
      properties:
        pluginId: {type: string}
        unread: {type: boolean}
        summary: {type: string}
    ResultCard:
      type: object
      description: |
        What a plugin shows of a call. `html` is sanitised: no script, class or input, and images only as
        `cindy-media://blobs/` URLs. An element with `data-ghost-action` is a button; with `data-ghost-prompt` too, it asks
        for text first. `href` and `data-ghost-link` are http(s) links.
      required: [callId, pluginId, html, height, state, revision]
      properties:
        callId: {type: string}
        pluginId: {type: string}
        sessionId: {type: string}
        html: {type: string}
        height: {type: integer}
        state: {x-go-type: string, type: string, enum: [working, done]}
        revision: {type: integer, format: int64}
    ResultCardAction:
      type: object
      required: [actionId]
      properties:
        actionId: {type: string, maxLength: 128}
        prompt: {type: string, maxLength: 2000}
    UIState:
      type: object
      required: [badges, cards]
      properties:
        badges: {type: array, items: {$ref: "#/components/schemas/Badge"}}
        cards: {type: array, items: {$ref: "#/components/schemas/ResultCard"}, description: Oldest first.}

    ToolMatches:
      type: object
      required: [ok, tools]
      properties:
        ok: {type: boolean}
        tools:
          type: array
          items:
            type: object
            required: [ghost_id, tool, name, description]
            properties:
              ghost_id: {type: string}
              tool: {type: string, description: Its name for ghost_call.}
              name: {type: string, description: Its name on /mcp/tools.}
              description: {type: string}
              parameters: {type: object, additionalProperties: true}
        hint: {type: string}
    DevRequest:
      type: object
      additionalProperties: false
      required: [path]
      properties:
        path: {type: string, description: An absolute folder on the host's machine.}
        digest: {type: string}
        replace: {type: boolean}
        approval: {$ref: "#/components/schemas/Approval"}
    LogLine:
      x-go-type: registry.LogLine
      type: object
      required: [seq, at, level, text]
      properties:
        seq: {type: integer, format: int64}
        at: {type: string, format: date-time}
        level: {type: string}
        text: {type: string}
    LogPage:
      type: object
      required: [lines, next]
      properties:
        lines: {type: array, items: {$ref: "#/components/schemas/LogLine"}}
        next: {type: integer, format: int64}
    Permission:
      x-go-type: plugin.Permission
      type: string
    PermissionChange:
      type: object
      required: [permissions]
      properties:
        permissions: {type: array, minItems: 1, maxItems: 100, items: {$ref: "#/components/schemas/Permission"}}
    PermissionState:
      type: object
      required: [declared, granted]
      properties:
        declared: {type: array, items: {$ref: "#/components/schemas/Permission"}}
        granted: {type: array, items: {$ref: "#/components/schemas/Permission"}}
    Native:
      x-go-type: plugin.Native
      x-go-type-skip-optional-pointer: false
      type: object
      description: The plugin has native code. It reads the system and its package, has its own data directory, and gets these.
      required: [network]
      properties:
        network: {type: string, enum: [none, open]}
        workspace: {type: boolean, description: It reads and writes the calling session's working directory.}
    Sandbox:
      x-go-type: plugin.Sandbox
      type: object
      additionalProperties: false
      description: What the owner has granted native code beyond, or instead of, its default.
      properties:
        network: {type: string, enum: [none, open]}
        read: {type: array, maxItems: 64, items: {type: string, maxLength: 4096}}
        write: {type: array, maxItems: 64, items: {type: string, maxLength: 4096}}
        sockets: {type: array, maxItems: 64, items: {type: string, maxLength: 4096}, description: Unix sockets.}
        trusted: {type: boolean, description: Run it even where the system cannot confine it.}
    SandboxState:
      type: object
      required: [grants, confined]
      properties:
        native: {$ref: "#/components/schemas/Native"}
        grants: {$ref: "#/components/schemas/Sandbox"}
        confined: {type: boolean, description: This machine can confine native code.}
    Finding:
      type: object
      required: [name, ok, detail]
      properties:
        name: {type: string}
        ok: {type: boolean}
        detail: {type: string}
        fix: {type: string}
    FindingList:
      type: object
      required: [findings]
      properties:
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
    PluginDirectories:
      type: object
      required: [data, install]
      properties:
        data: {type: string}
        install: {type: string, description: "For a plugin under development, its source folder."}
    Setting:
      x-go-type: plugin.Setting
      type: object
      required: [key, title, type]
      properties:
        key: {type: string}
        title: {type: string}
        description: {type: string}
        type: {type: string, enum: [string, number, boolean, json, select, shortcut]}
        default: {nullable: true}
        enum:
          type: array
          items:
            type: object
            required: [label, value]
            properties:
              label: {type: string}
              value: {nullable: true}
        command: {type: string}
    SettingValues:
      x-go-type: jsontext.Value
      type: object
      additionalProperties: true
    SettingsState:
      type: object
      required: [settings, values]
      properties:
        settings: {type: array, items: {$ref: "#/components/schemas/Setting"}}
        values: {$ref: "#/components/schemas/SettingValues"}
    PanelRequest:
      type: object
      properties:
        workspace: {type: string, description: The folder that the panel works on.}
    ThemeInfo:
      type: object
      required: [id, pluginId, themeId, label, base, css]
      properties:
        id: {type: string, example: "plugin:demo.notes:paper"}
        pluginId: {type: string}
        themeId: {type: string}
        label: {type: string}
        base: {x-go-type: string, type: string, enum: [light, dark]}
        css: {type: string}
    ThemeList:
      type: object
      required: [themes]
      properties:
        themes: {type: array, items: {$ref: "#/components/schemas/ThemeInfo"}}
    ViewInfo:
      type: object
      required: [id, pluginId, viewId, title]
      properties:
        id: {type: string, example: demo.notes/list}
        pluginId: {type: string}
        viewId: {type: string}
        title: {type: string}
        icon: {type: string}
    ViewList:
      type: object
      required: [views]
      properties:
        views: {type: array, items: {$ref: "#/components/schemas/ViewInfo"}}
    ServiceStatus:
      x-go-type: registry.ServiceStatus
      type: object
      required: [pluginId, serviceId, label, state, restarts, updatedAt]
      properties:
        pluginId: {type: string}
        serviceId: {type: string}
        label: {type: string}
        state: {type: string, enum: [starting, running, stopped, failed]}
        restarts: {type: integer}
        message: {type: string}
        updatedAt: {type: integer, format: int64, description: Milliseconds since 1970.}
    ServiceList:
      type: object
      required: [services]
      properties:
        services: {type: array, items: {$ref: "#/components/schemas/ServiceStatus"}}
    ClipboardText:
      type: object
      required: [text]
      properties:
        text: {type: string}
    ShortcutInfo:
      type: object
      required: [keys, command]
      properties:
        keys: {type: string, example: Mod+Shift+N}
        command: {$ref: "#/components/schemas/CommandInfo"}
    ShortcutList:
      type: object
      required: [shortcuts]
      properties:
        shortcuts: {type: array, items: {$ref: "#/components/schemas/ShortcutInfo"}}
    CommandInfo:
      type: object
      required: [id, title, pluginId, pluginName]
      properties:
        id: {type: string, example: plugin.demo.notes.open}
        title: {type: string}
        category: {type: string}
        keywords: {type: array, items: {type: string}}
        pluginId: {type: string}
        pluginName: {type: string}
    CommandList:
      type: object
      required: [commands]
      properties:
        commands: {type: array, items: {$ref: "#/components/schemas/CommandInfo"}}
    CommandRequest:
      type: object
      additionalProperties: false
      required: [id]
      properties:
        id: {type: string}
        session_id: {type: string, description: Its working directory is the command's workspace.}
    CommandResult:
      type: object
      required: [ok, commandId]
      properties:
        ok: {type: boolean}
        commandId: {type: string}
    AuditRecord:
      type: object
      required: [id, at, userId, actor, action, outcome]
      properties:
        userId: {type: string, description: The member who acted or on whose behalf the host did.}
        id: {type: integer, format: int64}
        at: {type: string, format: date-time}
        actor: {type: string, description: "A token's id, `plugin` or `host`."}
        action: {type: string}
        pluginId: {type: string}
        target: {type: string}
        outcome: {type: string}
        durationMs: {type: number, format: double}
        waitMs: {type: number, format: double}
    AuditPage:
      type: object
      required: [entries, latest]
      properties:
        entries: {type: array, items: {$ref: "#/components/schemas/AuditRecord"}}
        next: {type: integer, format: int64, description: Absent on the last page.}
        latest: {type: integer, format: int64, description: "Where the log ended when it was read, whatever the filters."}
    CallFigures:
      type: object
      description: Latencies leave out the wait for the user, are cut to two significant digits, and are 0 without calls.
      required: [calls, failures, medianMs, p95Ms]
      properties:
        calls: {type: integer, format: int64, description: Failures included.}
        failures: {type: integer, format: int64}
        medianMs: {type: number, format: double}
        p95Ms: {type: number, format: double}
    CallStats:
      type: object
      required: [start, bucketSeconds, buckets, total]
      properties:
        start: {type: string, format: date-time, description: When the first bucket begins. The last holds the present.}
        bucketSeconds: {type: integer}
        buckets: {type: array, items: {$ref: "#/components/schemas/CallFigures"}}
        total: {$ref: "#/components/schemas/CallFigures"}

    MarketProvider:
      x-go-type: market.Status
      type: object
      required: [id, name, kind, url, state, plugins]
      properties:
        id: {type: string, description: Derived from its kind and URL.}
        name: {type: string}
        kind: {type: string, enum: [bundled, catalog, folder, git, mcp-registry]}
        url: {type: string}
        ref: {type: string}
        preconfigured: {type: boolean}
        state: {type: string, enum: [unread, loading, ready, failed], description: "While it is loading or has failed, its last good catalogue counts."}
        error: {type: string, description: Why its last read failed.}
        plugins: {type: integer}
        refreshedAt: {type: string, format: date-time}
        skippedCount: {type: integer, description: How many entries were left out.}
        skipped: {type: array, items: {type: string}, description: "Why, for the first 20. A search leaves this out."}
    MarketProviderList:
      type: object
      required: [providers]
      properties:
        providers: {type: array, items: {$ref: "#/components/schemas/MarketProvider"}}
    MarketProviderRequest:
      x-go-type: market.NewProvider
      type: object
      additionalProperties: false
      required: [url]
      properties:
        name: {type: string}
        url: {type: string, minLength: 1, maxLength: 2048, description: "A catalog.json, git repository or registry, or an absolute path on the host's machine."}
        kind: {type: string, enum: [catalog, folder, git, mcp-registry], description: By default told from the URL.}
        ref: {type: string, description: "A git branch, tag or commit."}
    MarketRefreshRequest:
      type: object
      additionalProperties: false
      properties:
        provider: {type: string, description: An id or a name. By default all.}
    MarketRow:
      x-go-type: market.Row
      type: object
      description: Its text is its publisher's.
      required: [id, pluginId, provider, providerName, name, categories, latestVersion, permissions, installable, installed, updateAvailable, yanked]
      properties:
        id: {type: string, description: Unique only within its provider.}
        pluginId: {type: string, description: Its id once it is installed.}
        provider: {type: string}
        providerName: {type: string}
        name: {type: string}
        description: {type: string}
        safetyNotes: {type: string}
        author: {type: string}
        categories: {type: array, items: {type: string}}
        downloads: {type: integer, format: int64}
        latestVersion: {type: string}
        updatedAt: {type: string, format: date-time}
        permissions: {type: array, items: {type: string}, description: What the catalogue claims. Only the review counts.}
        installable: {type: boolean}
        warning: {type: string, description: "Why the latest version cannot be installed, or is deprecated."}
        installed: {type: boolean, description: It is installed from this very entry.}
        idTaken: {type: boolean, description: A plugin of its id is installed from another source.}
        installedVersion: {type: string}
        updateAvailable: {type: boolean}
        yanked: {type: boolean, description: "The installed version is yanked or, if none is installed, the latest."}
    MarketResults:
      x-go-type: market.Results
      type: object
      required: [plugins, total, categories, providers]
      properties:
        plugins: {type: array, items: {$ref: "#/components/schemas/MarketRow"}}
        total: {type: integer}
        categories: {type: array, items: {type: string}, description: "The 50 largest of the providers searched, whatever the query."}
        providers: {type: array, items: {$ref: "#/components/schemas/MarketProvider"}}
    MarketDetail:
      x-go-type: market.Detail
      allOf:
        - {$ref: "#/components/schemas/MarketRow"}
        - type: object
          required: [versions]
          properties:
            keywords: {type: array, items: {type: string}}
            homepage: {type: string}
            repository: {type: string}
            readme: {type: string, description: "Markdown, not sanitised."}
            versions:
              type: array
              description: The newest first.
              items:
                type: object
                additionalProperties: false
                required: [version]
                properties:
                  version: {type: string}
                  publishedAt: {type: string, format: date-time}
                  changelog: {type: string}
                  permissions: {type: array, items: {type: string}}
                  size: {type: integer, format: int64}
                  yanked: {type: boolean}
                  warning: {type: string, description: "Why it was yanked, or is deprecated."}
                  unsupported: {type: string, description: Why this host cannot install it.}
    MarketInstallRequest:
      x-go-type: market.Install
      type: object
      additionalProperties: false
      required: [id]
      properties:
        id: {type: string, minLength: 1}
        provider: {type: string, description: An id or a name. Needed if several have the id.}
        version: {type: string, description: "By default the latest that is not yanked; a prerelease only if there is nothing else."}
        digest: {type: string, description: The digest of the review that the user accepted.}
        replace: {type: boolean, description: "Replace a plugin of the same id from another source, erasing its credentials."}
        approval: {$ref: "#/components/schemas/Approval"}
        disabled: {type: boolean, description: Install it switched off.}
        autoUpdate: {type: boolean, description: "By default as it was, or off."}
    AutoUpdateRequest:
      type: object
      additionalProperties: false
      required: [enabled]
      properties:
        enabled: {type: boolean}
    UpdateCheckRequest:
      type: object
      additionalProperties: false
      properties:
        ids: {type: array, x-go-name: IDs, items: {type: string}, description: Installed plugins. By default all that came from a provider.}
    UpdateCheck:
      x-go-type: market.Check
      type: object
      required: [updates, yanked, providers]
      properties:
        updates:
          type: array
          items:
            type: object
            description: It has `review`, of the real package, or `errorCode` and `message`.
            required: [pluginId, provider, installedVersion, version, needsConsent]
            properties:
              pluginId: {type: string}
              provider: {type: string}
              installedVersion: {type: string}
              version: {type: string}
              changelog: {type: string}
              size: {type: integer, format: int64, description: "Of the download or, if the catalogue does not say, of its files."}
              needsConsent: {type: boolean}
              review: {$ref: "#/components/schemas/Review"}
              rejected: {type: boolean, description: "This version failed to load before, or was rolled back from."}
              errorCode: {type: string}
              message: {type: string}
        yanked:
          type: array
          items:
            type: object
            required: [pluginId, version]
            properties:
              pluginId: {type: string}
              version: {type: string}
              reason: {type: string}
        providers: {type: array, items: {$ref: "#/components/schemas/MarketProvider"}, description: Those that were asked.}
    UpdateRequest:
      x-go-type: market.Apply
      type: object
      additionalProperties: false
      description: If neither `ids` nor `digests` names a plugin, it stands for all, less the versions that were rejected.
      properties:
        ids: {type: array, items: {type: string}}
        digests: {type: object, additionalProperties: {type: string}, description: "By plugin id, the digest of a review that the user accepted."}
        onlyAuto: {type: boolean, description: Leave out the plugins that are not set to update automatically.}
    UpdateOutcomes:
      type: object
      required: [outcomes]
      properties:
        outcomes: {type: array, items: {$ref: "#/components/schemas/UpdateOutcome"}}
    UpdateOutcome:
      x-go-type: market.Outcome
      type: object
      required: [pluginId, status]
      properties:
        pluginId: {type: string}
        status: {type: string, enum: [updated, up_to_date, needs_consent, skipped, failed]}
        from: {type: string, description: The version that was installed.}
        version: {type: string, description: The version on offer.}
        review: {$ref: "#/components/schemas/Review"}
        errorCode: {type: string}
        message: {type: string}

    RollbackRequest:
      type: object
      additionalProperties: false
      properties:
        digest: {type: string, description: The digest of the review that the user accepted.}

    InstallRequest:
      type: object
      additionalProperties: false
      description: Give `path`, `example` or `url`.
      properties:
        path: {type: string, description: An absolute path of a folder or package on the host's machine.}
        example: {type: string, description: The id of a bundled plugin.}
        url: {type: string, description: "The HTTPS address of a package. The plugin's source is the URL's origin."}
        sha256: {type: string, description: "With `url`, the SHA-256 in hex that the file must have."}
        digest: {type: string, description: The digest of the review that the user accepted.}
        replace: {type: boolean, description: "Replace a plugin of the same id from another source, erasing its credentials."}
        approval: {$ref: "#/components/schemas/Approval"}
        noGrants: {type: boolean, description: Decline the review's `folders`.}
    ImportRequest:
      x-go-type: importer.Request
      type: object
      additionalProperties: false
      required: [files]
      properties:
        files:
          type: array
          minItems: 1
          maxItems: 32
          items:
            type: object
            additionalProperties: false
            required: [text]
            properties:
              path: {type: string, description: "Absolute. It tells the client and the project; the host does not open it."}
              text: {type: string, description: "JSON, with or without comments, or Codex's TOML."}
        searchPath: {type: string, description: "The caller's `PATH`, in which commands are sought before the host's."}
        only: {type: array, items: {type: string}, description: The names of the servers to import. By default all.}
        digest: {type: string, description: The digest of the review that the user accepted. It lapses when the host restarts.}
        replace: {type: boolean, description: "Replace plugins of the same ids from other sources, erasing their credentials."}
        approval: {$ref: "#/components/schemas/Approval"}
        noGrants: {type: boolean, description: Decline the reviews' `folders`.}
    ImportReview:
      x-go-type: importer.Review
      x-go-type-skip-optional-pointer: false
      type: object
      required: [digest, servers, skipped]
      properties:
        digest: {type: string}
        servers:
          type: array
          items:
            type: object
            required: [review, from, sealed, reach]
            properties:
              review: {$ref: "#/components/schemas/Review"}
              from: {$ref: "#/components/schemas/ImportOrigins"}
              sealed: {type: array, items: {type: string}, description: The keys of the credentials whose values the file has.}
              envFile: {type: string, description: The file from which some of them were read.}
              disabled: {type: boolean}
              reach:
                type: object
                description: The project that it is kept to, and the tools that the file switches on or off.
                properties:
                  onlyIn: {type: array, items: {type: string}}
                  toolsOnly: {type: array, items: {type: string}}
                  toolsOff: {type: array, items: {type: string}}
        skipped: {$ref: "#/components/schemas/ImportSkips"}
    ImportResult:
      x-go-type: importer.Result
      type: object
      required: [servers, skipped]
      properties:
        servers:
          type: array
          items:
            type: object
            required: [id, from, status, tools]
            properties:
              id: {type: string}
              from: {$ref: "#/components/schemas/ImportOrigins"}
              status: {type: string, enum: [ready, needs_setup, disabled, failed, not_imported], description: "With `failed` it is installed, and did not start."}
              tools: {type: integer, description: How many it listed.}
              message: {type: string, description: "The cause of a failure, and its fix."}
        skipped: {$ref: "#/components/schemas/ImportSkips"}
    ImportOrigins:
      x-go-type: "[]importer.Origin"
      type: array
      description: The entries that a server is made from. There are several where clients have the very same one.
      items:
        type: object
        required: [file, keys]
        properties:
          file: {type: string}
          keys: {type: array, items: {type: string}, example: [mcpServers, github]}
    ImportSkips:
      x-go-type: "[]importer.Skipped"
      type: array
      description: The entries that cannot be imported. One without a name is a whole file.
      items:
        type: object
        required: [file, reason]
        properties:
          file: {type: string}
          name: {type: string}
          reason: {type: string}
    Access:
      x-go-type: plugin.Access
      type: object
      required: [permissions, hosts, credentials]
      properties:
        permissions: {type: array, items: {type: string}}
        hosts: {type: array, items: {type: string}}
        native: {$ref: "#/components/schemas/Native"}
        servers:
          type: array
          description: The MCP servers that it runs or connects to. Values appear by name, as in `${input:token}`.
          items:
            type: object
            required: [transport]
            properties:
              id: {type: string}
              transport: {type: string, enum: [stdio, http, sse, detect]}
              command: {type: array, items: {type: string}}
              unpinned: {type: array, items: {type: string}, description: "`command` with `${version}` for the version of a package that it pins. An update may change that version without consent."}
              url: {type: string}
              variables: {type: array, items: {type: string}, description: The names in its environment or headers. What a registry's publisher fixed is `NAME=value`.}
              fingerprints: {type: object, additionalProperties: {type: string}, description: Digests of its variables' values and the like.}
              changed: {type: array, items: {type: string}, description: "Only in `added`: the fingerprints that differ."}
        abilities:
          type: array
          description: What it may do by the way it is declared, and no permission names.
          items: {type: string, enum: [asks-for-hosts, any-port, resident, workspace, node-script, workers, resident-worker, child-processes, settings-page, page-bridge]}
        previewHosts: {type: array, items: {type: string}}
        models: {type: array, items: {type: string}, description: "Model capabilities, such as `image.generate`."}
        unasked: {type: array, items: {type: string}, description: "Only in `added`: the tools that stop asking before each call."}
        folders: {type: array, items: {$ref: "#/components/schemas/OfferedFolder"}, description: "Only in `added`: the folders to be granted."}
        publish: {type: array, description: The bus topics that it may send on., items: {type: string}}
        subscribe: {type: array, description: The bus topics that it may hear., items: {type: string}}
        files:
          type: array
          description: Where it may work without asking.
          items:
            type: object
            required: [mode, root, scope]
            properties:
              mode: {type: string, enum: [read, write, delete]}
              root: {type: string, enum: [workspace, userSelected]}
              scope: {type: array, items: {type: string}}
              own: {type: boolean}
        credentials:
          type: array
          items:
            type: object
            required: [key, kind, label, destination]
            properties:
              key: {type: string}
              kind: {type: string, enum: [secret, oauth, connection]}
              label: {type: string}
              destination: {$ref: "#/components/schemas/Destination"}
              scopes: {type: array, items: {type: string}}
              plain: {type: boolean, description: The value is no secret.}
              path: {type: boolean, description: The value grants the file or folder that it names.}
    OfferedFolder:
      x-go-type: plugin.OfferedFolder
      type: object
      required: [path, write]
      properties:
        path: {type: string}
        write: {type: boolean}
    Unavailable:
      x-go-type: plugin.Unavailable
      type: object
      description: Something that the plugin declares and this host does not provide.
      required: [name, reason]
      properties:
        name: {type: string}
        reason: {type: string}
    Review:
      x-go-type: plugin.Review
      x-go-type-skip-optional-pointer: false
      type: object
      required: [digest, id, name, version, source, tools, access, added, manualCount, signature, unavailable]
      properties:
        digest: {type: string}
        id: {type: string}
        name: {type: string}
        version: {type: string}
        author: {type: string}
        description: {type: string}
        source: {type: string, description: "`local`, `bundled`, `dev`, `market:<provider>:<entry>`, a URL's origin, or `import`, which `:` and the mark of a project, and `/` and a client's name, may follow."}
        installedVersion: {type: string, description: Set for an update.}
        replaces: {type: boolean, description: "A plugin of the same id from another source goes, with its credentials."}
        tools: {type: array, items: {type: string}}
        access: {$ref: "#/components/schemas/Access"}
        added: {$ref: "#/components/schemas/Access"}
        manualCount: {type: integer}
        kept:
          description: What the owner granted the installed version, which an update goes on to have.
          allOf: [{$ref: "#/components/schemas/Sandbox"}]
        folders:
          type: array
          description: The files and folders that a server's configuration names. Installing grants them, unless that is declined.
          items: {$ref: "#/components/schemas/OfferedFolder"}
        pinnedKeyId: {type: string, description: "Set when it `replaces` because the package is not signed with this key, as the installed one was."}
        unbinds: {type: array, items: {type: string}, description: The labels of the saved credentials that must be given again.}
        signature:
          type: object
          required: [signed]
          properties:
            signed: {type: boolean}
            publisher: {type: string, description: The name that the signer gave itself.}
            keyId: {type: string}
        unavailable: {type: array, items: {$ref: "#/components/schemas/Unavailable"}}
    ExampleList:
      type: object
      required: [examples]
      properties:
        examples: {type: array, items: {$ref: "#/components/schemas/Review"}}
    PluginSummary:
      type: object
      required: [id, name, version, format, source, enabled, state, needsSetup, hasIcon, digest]
      properties:
        id: {type: string}
        name: {type: string}
        version: {type: string}
        author: {type: string}
        description: {type: string}
        format: {type: string}
        source: {type: string}
        digest: {type: string}
        enabled: {type: boolean}
        state: {x-go-type: plugin.State, type: string, enum: ["off", starting, running, crashed, fused, load_error]}
        error: {type: string, description: Why it crashed or did not load.}
        needsSetup: {type: boolean}
        hasIcon: {type: boolean}
        hasPanel: {type: boolean}
        autoUpdate: {type: boolean}
        updateAvailable: {type: boolean, description: As of the last read of its provider.}
        updateVersion: {type: string}
        yanked: {type: boolean, description: Its provider has withdrawn this version. It goes on working.}
        yankReason: {type: string}
    PluginDetail:
      allOf:
        - {$ref: "#/components/schemas/PluginSummary"}
        - type: object
          required: [tools, access, unavailable, approval, disabledIn, manuals, installedAt, updatedAt]
          properties:
            tools: {type: array, items: {$ref: "#/components/schemas/Tool"}}
            access: {$ref: "#/components/schemas/Access"}
            unavailable: {type: array, items: {$ref: "#/components/schemas/Unavailable"}}
            setup: {$ref: "#/components/schemas/Assessment"}
            approval: {$ref: "#/components/schemas/Approval"}
            disabledIn: {type: array, items: {type: string}}
            onlyIn: {type: array, items: {type: string}}
            toolsOff: {type: array, items: {$ref: "#/components/schemas/Tool"}, description: "The tools that are switched off, which `tools` leaves out."}
            toolsUnknown: {type: boolean, description: An MCP server has not yet listed its tools.}
            manuals: {type: array, items: {$ref: "#/components/schemas/Document"}}
            settingsPage: {$ref: "#/components/schemas/PageInfo"}
            panel: {$ref: "#/components/schemas/PageInfo"}
            usesWorkspace: {type: boolean}
            hasSettings: {type: boolean, description: It declares typed settings.}
            devPath: {type: string}
            previousVersion: {type: string, description: The version that a rollback leads to.}
            publisherKeyId: {type: string, description: The key that its updates must be signed with.}
            installedAt: {type: string, format: date-time}
            updatedAt: {type: string, format: date-time}
    PluginList:
      type: object
      required: [plugins]
      properties:
        plugins: {type: array, items: {$ref: "#/components/schemas/PluginSummary"}}

    Role:
      x-go-type: permission.Role
      type: string
      description: "`card` follows and answers cards, for a page that embeds one."
      enum: [owner, agent, viewer, card]
    Ceiling:
      x-go-type: permission.Ceiling
      type: object
      additionalProperties: false
      description: The most that an agent token's sessions may do.
      properties:
        plugins: {type: array, minItems: 1, maxItems: 1000, items: {type: string}, description: "Plugin ids. Default: all."}
        planOnly: {type: boolean}
        fullAccess: {type: boolean}
        asksItself: {type: boolean, description: "The client asks about each tool itself, so its calls on /mcp/tools are not asked about twice."}
    TokenRequest:
      type: object
      additionalProperties: false
      required: [role]
      properties:
        role: {$ref: "#/components/schemas/Role"}
        name: {type: string, maxLength: 100}
        ceiling: {$ref: "#/components/schemas/Ceiling"}
    TokenInfo:
      type: object
      required: [id, name, role, ceiling, createdAt]
      properties:
        id: {type: string}
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        ceiling: {$ref: "#/components/schemas/Ceiling"}
        createdAt: {type: string, format: date-time}
        expiresAt: {type: string, format: date-time, description: Absent if it lasts until it is revoked.}
        commandLine: {type: boolean, description: "The command line's own token, which cannot be revoked."}
    IssuedToken:
      allOf:
        - {$ref: "#/components/schemas/TokenInfo"}
        - type: object
          required: [token]
          properties:
            token: {type: string}
    ConsentQuery:
      type: object
      additionalProperties: false
      required: [request]
      properties:
        request: {type: string, description: The query of the client's authorization request.}
    ConsentReview:
      type: object
      required: [clientName, redirectUri, receiver, place, refusalUrl]
      properties:
        clientName: {type: string, description: The client's own words.}
        clientHost: {type: string, description: Where its metadata document is published. A client that only registered has none.}
        redirectUri: {type: string}
        receiver: {type: string, enum: [loopback, app, site]}
        place: {type: string, description: "The redirect's host, or an app's scheme."}
        pluginId: {type: string, description: Set if the client asks for one plugin's endpoint.}
        fault: {type: string, description: Why the request cannot be allowed.}
        refusalUrl: {type: string, description: "Tells the client of the fault, or else that the person said no."}
    ConsentRequest:
      type: object
      additionalProperties: false
      required: [request]
      properties:
        request: {type: string, description: The query of the client's authorization request.}
        ceiling: {$ref: "#/components/schemas/Ceiling"}
    ConsentGiven:
      type: object
      required: [redirectUrl]
      properties:
        redirectUrl: {type: string}
    TokenList:
      type: object
      required: [tokens]
      properties:
        tokens: {type: array, items: {$ref: "#/components/schemas/TokenInfo"}}
    OriginRequest:
      type: object
      additionalProperties: false
      required: [origin]
      properties:
        origin: {type: string, maxLength: 300, description: "Scheme, host and port, such as `https://chat.example.com` or `app://renderer`."}
    AllowedOrigin:
      x-go-type: permission.AllowedOrigin
      type: object
      required: [id, origin, createdAt]
      properties:
        id: {type: string}
        origin: {type: string}
        createdAt: {type: string, format: date-time}
    AllowedOriginList:
      type: object
      required: [origins]
      properties:
        origins: {type: array, items: {$ref: "#/components/schemas/AllowedOrigin"}}
    ClientSetupList:
      type: object
      required: [clients]
      properties:
        clients: {type: array, items: {$ref: "#/components/schemas/ClientSetup"}}
    ClientSetup:
      type: object
      required: [name, title, file, serversKey, entry]
      properties:
        name: {type: string, description: What `plughost connect` calls the client.}
        title: {type: string}
        file: {type: string, description: The client's configuration file.}
        serversKey: {type: string, description: The key under which that file lists servers.}
        entry: {type: string, description: A whole file that has only plughost in it.}
    SignInLinkRequest:
      type: object
      properties:
        role: {x-go-type: permission.Role, type: string, enum: [owner, viewer, card], description: "Default: owner."}
    SignInLink:
      type: object
      required: [id, url, expiresAt]
      properties:
        url: {type: string}
        id: {type: string, description: Names the link in events. It signs nobody in.}
        expiresAt: {type: string, format: date-time}
    SignInRequest:
      type: object
      required: [code]
      properties:
        code: {type: string}
        name: {type: string, maxLength: 100, description: "The new token's name. Default: browser."}
    SignInOptions:
      type: object
      description: Empty on a personal install.
      properties:
        provider: {type: string, description: "The provider's host name."}
        url: {type: string, description: "The host's public URL, to which the provider sends people back."}
    ProviderSignInRequest:
      type: object
      additionalProperties: false
      properties:
        chooseAccount: {type: boolean, description: Have the provider ask even someone who is signed in there.}
    ProviderSignIn:
      type: object
      required: [url, state, attempt]
      properties:
        url: {type: string}
        state: {type: string}
        attempt: {type: string}
    ProviderAnswer:
      x-go-type: permission.ProviderAnswer
      type: object
      additionalProperties: false
      required: [attempt, state, code]
      properties:
        attempt: {type: string, maxLength: 100}
        state: {type: string, maxLength: 100}
        code: {type: string, minLength: 1}
        name: {type: string, maxLength: 100, description: "The new token's name. Default: browser."}
    Member:
      x-go-type: permission.Member
      type: object
      required: [id, status, admin, createdAt]
      properties:
        id: {type: string}
        status: {type: string, enum: [invited, active, removed]}
        email: {type: string, description: Absent if the provider has verified none.}
        name: {type: string}
        admin: {type: boolean}
        createdAt: {type: string, format: date-time}
        signedInAt: {type: string, format: date-time}
    MemberList:
      type: object
      required: [members]
      properties:
        members: {type: array, items: {$ref: "#/components/schemas/Member"}}
    Invitation:
      x-go-type: permission.Invitation
      type: object
      additionalProperties: false
      required: [email]
      properties:
        email: {type: string}
        admin: {type: boolean}
        asLocal: {type: boolean, description: "Make them the local user, with its credentials and data. Only the command line on the server may."}
    MemberUpdate:
      type: object
      additionalProperties: false
      required: [admin]
      properties:
        admin: {type: boolean}
    UserInfo:
      type: object
      required: [id, admin]
      description: The person whose token it is. Only an owner token is told the email and the name.
      properties:
        id: {type: string, description: "`local` on a personal install, and for the command line on the server."}
        admin: {type: boolean}
        email: {type: string}
        name: {type: string}
    Host:
      type: object
      required: [version, url, locale, token, user, team]
      properties:
        user: {$ref: "#/components/schemas/UserInfo"}
        team: {type: boolean, description: Whether people sign in through a provider.}
        version: {type: string}
        url: {type: string}
        locale: {type: string, enum: [en, zh-CN, ja, ko], x-go-type: string}
        token: {$ref: "#/components/schemas/TokenInfo"}
        deviceUrls: {type: array, items: {type: string}, description: "For an owner, the addresses at which another device may reach the host. Absent if it listens on loopback only."}

    Event:
      x-go-type: event.Event
      description: |
        Ignore a type that you do not know. A viewer gets only the snapshot, `interaction.*` and `plugin.changed`.
        A card token, and any page of another origin, gets only the snapshot and `interaction.*`.
      oneOf:
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [snapshot]}
            data: {$ref: "#/components/schemas/InteractionList"}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [interaction.request, interaction.update]}
            data: {$ref: "#/components/schemas/Card"}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [interaction.dismissed]}
            data:
              type: object
              required: [requestId, reason]
              properties:
                requestId: {type: string}
                reason: {$ref: "#/components/schemas/Outcome"}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [plugin.changed]}
            data:
              type: object
              required: [reason, pluginId]
              properties:
                reason:
                  type: string
                  enum: [install, update, loadDev, reload, enable, disable, uninstall, start, stop, crash, service, contributions, setup,
                         settings, policy, permissions, sandbox, sign_in_failed, market.install, market.applyUpdates, rollback]
                  description: "`setup`: a credential or setting was saved, deleted or refused."
                pluginId: {type: string}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [plugin.permissionRequired]}
            data:
              type: object
              required: [pluginId]
              properties:
                pluginId: {type: string}
                host: {type: string, description: An undeclared host that the plugin asked for.}
                permission: {type: string, description: A revoked permission that it needed.}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [providers.changed, grants.changed, embedding.changed]}
            data: {type: object}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [audit.changed, sessions.changed]}
            data: {type: object, description: "For owners. At most one of each a second, and always one after the last change."}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [members.changed]}
            data: {type: object, description: "For administrators, and for the member concerned."}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [plugin.log]}
            data:
              type: object
              description: "The plugin has log lines that `GET /v1/plugins/{id}/logs` has not yet returned. Sent once, and again only after the next read."
              required: [pluginId]
              properties:
                pluginId: {type: string}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [tokens.changed]}
            data:
              type: object
              description: A token was created or revoked.
              required: [tokenId]
              properties:
                tokenId: {type: string}
                signInLinkId: {type: string, description: The link that was traded for it.}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [market.changed]}
            data:
              type: object
              description: A provider was added or removed, or a read of it has ended.
              required: [provider]
              properties:
                provider: {type: string}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [market.progress]}
            data:
              type: object
              description: At most ten a second for a download, and one at its end.
              required: [provider, id, version, received, total]
              properties:
                provider: {type: string}
                id: {type: string}
                version: {type: string}
                received: {type: integer, format: int64}
                total: {type: integer, format: int64, description: 0 while unknown.}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [market.updateAvailable]}
            data:
              type: object
              description: Sent once for each new version.
              required: [pluginId, version, installedVersion]
              properties:
                pluginId: {type: string}
                version: {type: string}
                installedVersion: {type: string}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [ui.notify]}
            data:
              type: object
              required: [pluginId, text, tone]
              properties:
                pluginId: {type: string}
                text: {type: string}
                tone: {type: string, enum: [info, success, warning, error]}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [ui.preview]}
            data:
              type: object
              required: [pluginId, url]
              properties:
                pluginId: {type: string}
                url: {type: string, description: A page that the plugin offers to show.}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [ui.badge]}
            data: {$ref: "#/components/schemas/Badge"}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [ui.card]}
            data: {$ref: "#/components/schemas/ResultCard"}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [ui.cardClosed]}
            data:
              type: object
              required: [callId]
              properties:
                callId: {type: string}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [plugin.loadError]}
            data:
              type: object
              required: [pluginId, message]
              properties:
                pluginId: {type: string}
                message: {type: string}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [ui.openPanel, ui.closePanel]}
            data:
              type: object
              required: [pluginId]
              properties:
                pluginId: {type: string}
                title: {type: string}
                workspace: {type: string}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [ui.nativeNotification]}
            data:
              type: object
              required: [pluginId, title]
              properties:
                pluginId: {type: string}
                title: {type: string}
                body: {type: string}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [ui.openExternal]}
            data:
              type: object
              required: [pluginId, url]
              properties:
                pluginId: {type: string}
                url: {type: string, description: "An http, https or mailto link for the user to open."}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [ui.revealFile]}
            data:
              type: object
              required: [pluginId, path]
              properties:
                pluginId: {type: string}
                path: {type: string, description: A file on the host's machine.}
        - type: object
          required: [type, data]
          properties:
            type: {type: string, enum: [ui.clipboard]}
            data:
              type: object
              required: [pluginId, text]
              properties:
                pluginId: {type: string}
                text: {type: string, description: "What the plugin copied, for the user to take."}
