package engine

import "io"

// writeWhatFits writes nothing, since any write to an anonymous pipe may wait here.
func writeWhatFits(_ io.Writer, data []byte) (rest []byte) { return data }
