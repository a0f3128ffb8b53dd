package vm

import (
	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

const (
	// largeBlock is the size from which a block's rounding is worth taking off the account.
	largeBlock = 64 << 10
	// reserveShare is the part of the heap that incoming data may not take, so that a script which
	// was given the data has room to look at it.
	reserveShare = 16
)

// heap stands between the engine and its allocator. That rounds a block up to a power of two, whose
// tail is never touched; charged in full, one 33 MiB string would fill a heap of 64.
type heap struct {
	runtime *lib.TJSRuntime
	use     *lib.TJSMallocState
	// rounding holds, for each large block, the bytes that are not charged.
	rounding map[uintptr]lib.Tsize_t
}

func (v *VM) watchAllocations() {
	runtime := at[lib.TJSRuntime](v.runtime)
	h := heap{runtime, v.heapUse(), map[uintptr]lib.Tsize_t{}}
	allocator := &runtime.Fmalloc_ctx.Fmf
	malloc := function[func(*libc.TLS, uintptr, lib.Tsize_t) uintptr](allocator.Fjs_malloc)
	realloc := function[func(*libc.TLS, uintptr, uintptr, lib.Tsize_t) uintptr](allocator.Fjs_realloc)
	free := function[func(*libc.TLS, uintptr, uintptr)](allocator.Fjs_free)
	usable := function[func(*libc.TLS, uintptr) lib.Tsize_t](allocator.Fjs_malloc_usable_size)

	allocated := func(block uintptr, size lib.Tsize_t) uintptr {
		switch {
		case block == 0 && size != 0:
			v.exhausted = true
		case size >= largeBlock:
			h.discount(block, max(usable(v.tls, block), size)-size)
		}
		h.collectBeforeLimit()
		return block
	}
	allocator.Fjs_malloc = callback(v, func(tls *libc.TLS, state uintptr, size lib.Tsize_t) uintptr {
		return allocated(malloc(tls, state, size), size)
	})
	allocator.Fjs_realloc = callback(v, func(tls *libc.TLS, state, old uintptr, size lib.Tsize_t) uintptr {
		rounding := h.recharge(old)
		block := realloc(tls, state, old, size)
		if block == 0 && size != 0 {
			h.discount(old, rounding)
		}
		return allocated(block, size)
	})
	allocator.Fjs_free = callback(v, func(tls *libc.TLS, state, block uintptr) {
		h.recharge(block)
		free(tls, state, block)
	})
	// The engine grows into whatever it is told is usable.
	allocator.Fjs_malloc_usable_size = callback(v, func(tls *libc.TLS, block uintptr) lib.Tsize_t {
		return usable(tls, block) - h.rounding[block]
	})
}

func (h heap) discount(block uintptr, rounding lib.Tsize_t) {
	if rounding > 0 {
		h.rounding[block] = rounding
		h.use.Fmalloc_size -= rounding
	}
}

// recharge undoes discount, before the allocator takes the whole block off the account.
func (h heap) recharge(block uintptr) lib.Tsize_t {
	rounding := h.rounding[block]
	delete(h.rounding, block)
	h.use.Fmalloc_size += rounding
	return rounding
}

// collectBeforeLimit brings forward the next collection of cycles, which the engine puts at 1.5
// times what survived the last, even if that lies past the limit.
func (h heap) collectBeforeLimit() {
	h.runtime.Fmalloc_gc_threshold = min(h.runtime.Fmalloc_gc_threshold, h.use.Fmalloc_size/2+h.use.Fmalloc_limit/2)
}

// holdReserve lowers the heap's limit until release is called.
func (v *VM) holdReserve() (release func()) {
	use := v.heapUse()
	use.Fmalloc_limit = v.heapLimit - v.heapLimit/reserveShare
	return func() { use.Fmalloc_limit = v.heapLimit }
}

// hasRoom reports whether the heap is fit for more work. If it is nearly full of what the script
// keeps, every later conversion would fail too, and only a new process would help.
func (v *VM) hasRoom() bool {
	lib.XJS_RunGC(v.tls, v.runtime)
	return v.heapUse().Fmalloc_size < v.heapLimit-2*(v.heapLimit/reserveShare)
}

func (v *VM) heapUse() *lib.TJSMallocState {
	return &at[lib.TJSRuntime](v.runtime).Fmalloc_ctx.Fmalloc_state
}
