package connlimit

import "math"

func descriptorLimit() uint64 { return math.MaxUint64 }
