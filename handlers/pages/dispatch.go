package pages

import (
	"bytes"
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/handlers/edge"
)

// result says what a page gets from a capability.
type result int

const (
	itsValue result = iota + 1
	okOnly
)

// hostChannels are the capabilities that a page reaches without its plugin's code. The page answers app.getAppearance itself.
var hostChannels = map[string]result{
	"ui.showToast": okOnly, "ui.notify": okOnly, "ui.closePanel": okOnly,
	"ui.getNotificationPermission": itsValue, "ui.requestNotificationPermission": itsValue, "ui.showNativeNotification": itsValue,
	"fs.readText": itsValue, "fs.glob": itsValue, "fs.list": itsValue, "fs.requestDirectory": itsValue,
	"fs.writeText": okOnly, "fs.openDefault": okOnly, "fs.reveal": okOnly,
	"clipboard.readText": itsValue, "clipboard.getHistory": itsValue, "clipboard.writeText": okOnly,
	"plugin.getSettings": itsValue, "workspace.get": itsValue, "shell.openExternal": okOnly, "net.fetch": itsValue,
}

// dispatch serves a host channel as the plugin's own request, and hands any other to the plugin. No value stands for null.
func dispatch(ctx context.Context, instance *registry.Instance, call invocation) (jsontext.Value, error) {
	gives, ofHost := hostChannels[call.Channel]
	if !ofHost {
		var args bytes.Buffer
		if err := edge.Encode(&args, map[string]any{"channel": call.Channel, "payload": call.Payload}); err != nil {
			return nil, err
		}
		return instance.Invoke(ctx, plugin.MethodPanel, args.Bytes())
	}
	reply, err := instance.Request(ctx, call.Channel, call.Payload)
	if err != nil {
		return nil, err
	}
	if gives == okOnly {
		return jsontext.Value(`{"ok":true}`), nil
	}
	var envelope struct {
		Value jsontext.Value `json:"value"`
	}
	err = edge.Decode(reply, &envelope)
	return envelope.Value, err
}
