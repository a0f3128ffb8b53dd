package plugin

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Code is a stable, public name for a kind of failure.
type Code string

// Codes of the call path.
const (
	CodeGhostNotFound      Code = "GHOST_NOT_FOUND"
	CodeDisabledInWorkdir  Code = "GHOST_DISABLED_IN_WORKDIR"
	CodeGhostAsleep        Code = "GHOST_ASLEEP"
	CodeToolNotFound       Code = "TOOL_NOT_FOUND"
	CodeAttachmentInvalid  Code = "ATTACHMENT_INVALID"
	CodeDirInvalid         Code = "DIR_INVALID"
	CodeGhostCrashed       Code = "GHOST_CRASHED"
	CodeTimeout            Code = "TIMEOUT"
	CodeInternal           Code = "INTERNAL"
	CodeSetupRequired      Code = "SETUP_REQUIRED"
	CodeSetupCancelled     Code = "SETUP_CANCELLED"
	CodeDisabledInPlan     Code = "PLUGIN_DISABLED_IN_PLAN"
	CodeApprovalRequired   Code = "APPROVAL_REQUIRED"
	CodeToolTimeout        Code = "TOOL_TIMEOUT"
	CodeToolFailed         Code = "TOOL_FAILED"
	CodePluginCrashed      Code = "PLUGIN_CRASHED"
	CodePluginUnloaded     Code = "PLUGIN_UNLOADED"
	CodeLoadFailed         Code = "PLUGIN_LOAD_FAILED"
	CodeToolDenied         Code = "TOOL_DENIED"
	CodeManualPathNotFound Code = "MANUAL_PATH_NOT_FOUND"
	CodeManualUnavailable  Code = "MANUAL_UNAVAILABLE"
	CodeServerError        Code = "MCP_ERROR"
	CodeCancelled          Code = "CANCELLED"
)

// Codes of management and of plugins' own requests.
const (
	CodeInvalidRequest   Code = "INVALID_REQUEST"
	CodeUnauthorized     Code = "UNAUTHORIZED"
	CodePermissionDenied Code = "PERMISSION_DENIED"
	CodeSomeoneElses     Code = "SOMEONE_ELSES"
	CodeNotFound         Code = "NOT_FOUND"
	CodeMethodNotAllowed Code = "METHOD_NOT_ALLOWED"
	CodeConflict         Code = "CONFLICT"
	CodeTooLarge         Code = "TOO_LARGE"
	CodeRateLimited      Code = "RATE_LIMITED"
	CodeUnsupported      Code = "UNSUPPORTED"
	CodeNotAvailable     Code = "NOT_AVAILABLE"
	CodeInvalidArgument  Code = "INVALID_ARGUMENT"
	CodeLimitExceeded    Code = "LIMIT_EXCEEDED"
	CodeBusy             Code = "BUSY"
	CodeNetwork          Code = "NETWORK"
	CodeStaleRevision    Code = "STALE_REVISION"
	CodeManifestInvalid  Code = "MANIFEST_INVALID"
	CodePackageInvalid   Code = "PACKAGE_INVALID"
	CodeReviewRequired   Code = "REVIEW_REQUIRED"
	CodeIntegrity        Code = "INTEGRITY"
	CodeYanked           Code = "VERSION_YANKED"
	CodeMarketInvalid    Code = "MARKET_INVALID"
	CodeSourceConflict   Code = "SOURCE_CONFLICT"
	CodeStorageFull      Code = "STORAGE_FULL"
	CodeStorageReadOnly  Code = "STORAGE_READ_ONLY"
)

// Error is a failure whose code and message are safe to show to any caller.
type Error struct {
	Code        Code        `json:"errorCode"`
	Message     string      `json:"message"`
	Problems    []Problem   `json:"problems,omitempty"`
	Setup       *Assessment `json:"setup,omitzero"`
	SetupURL    string      `json:"setupUrl,omitzero"`
	Review      *Review     `json:"review,omitzero"`
	ApprovalURL string      `json:"approvalUrl,omitzero"`
	// Guidance is safe to post in a chat.
	Guidance string `json:"guidance,omitzero"`
	// PlanReplaced says why the agent's setup plan was not used.
	PlanReplaced string `json:"setupPlanReplaced,omitzero"`
	// FromPlugin marks a failure that the plugin itself reported, under a code of its choosing.
	FromPlugin bool `json:"-"`
	// Result is an MCP server's whole result, where that has isError; RPC is its JSON-RPC error.
	Result jsontext.Value `json:"result,omitzero"`
	RPC    *RPCError      `json:"rpcError,omitzero"`
	// NotExecuted marks a request that an MCP server refused, or never got. It may pass the gate once more.
	NotExecuted bool `json:"-"`
}

// Problem is one fault in a package.
type Problem struct {
	File string `json:"file"`
	// Field is a path such as "network.secrets[0].inject.header"; empty for the whole file.
	Field   string `json:"field,omitzero"`
	Message string `json:"message"`
}

func (p Problem) String() string {
	if p.Field == "" {
		return p.File + ": " + p.Message
	}
	return p.File + ": " + p.Field + ": " + p.Message
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an *Error with a formatted message.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns an *Error whose message names every problem, one to a line.
func Invalid(code Code, summary string, problems []Problem) *Error {
	var message strings.Builder
	message.WriteString(summary + ":")
	for _, p := range problems {
		message.WriteString("\n  " + p.String())
	}
	return &Error{Code: code, Message: message.String(), Problems: problems}
}

// CodeOf returns the code of the *Error in err's chain, or CodeInternal.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return CodeInternal
}
