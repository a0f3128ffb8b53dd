package sandbox

// WithholdDescriptors has nothing to do here: a program gets only the handles that are listed for it.
func WithholdDescriptors() {}
