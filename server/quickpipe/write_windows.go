package quickpipe

import "io"

// WriteWhatFits writes nothing, since any write to an anonymous pipe may wait here.
func WriteWhatFits(_ io.Writer, data []byte) (rest []byte) { return data }
