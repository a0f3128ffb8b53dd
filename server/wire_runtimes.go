package server

import (
	"plughost/domain/registry"
	"plughost/server/engine"
)

func (h *Host) wireRuntimes(scripts *engine.Engine) registry.Compiler { return scripts }
