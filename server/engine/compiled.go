package engine

import (
	"crypto/sha256"

	lru "github.com/hashicorp/golang-lru/v2"

	"plughost/server/engine/wire"
)

// maxCompiled covers the plugins that one sitting installs, in at most 16 MiB.
const maxCompiled = 32

// compiledScripts keeps the bytecode of the scripts checked last, which loads several times faster
// than their source. QuickJS does not verify bytecode, so it comes only from a worker that runs no
// plugin, goes only to a worker for that very script, and is never read by the host.
type compiledScripts struct {
	bytecode *lru.Cache[scriptKey, []byte]
}

// scriptKey has the file's name because the bytecode has it, for stack traces.
type scriptKey struct {
	file string
	hash [sha256.Size]byte
}

func newCompiledScripts() compiledScripts {
	bytecode, _ := lru.New[scriptKey, []byte](maxCompiled) // it fails only for a size of zero
	return compiledScripts{bytecode}
}

func (c compiledScripts) keep(file string, script, bytecode []byte) {
	if len(bytecode) > 0 {
		c.bytecode.Add(scriptKey{file, sha256.Sum256(script)}, bytecode)
	}
}

// loadFrame returns the frame that runs a classic script.
func (c compiledScripts) loadFrame(file string, script []byte) wire.Frame {
	if bytecode, kept := c.bytecode.Get(scriptKey{file, sha256.Sum256(script)}); kept {
		return wire.Frame{Kind: wire.LoadBytecode, Name: file, Body: bytecode}
	}
	return wire.Frame{Kind: wire.Load, Name: file, Body: script}
}
