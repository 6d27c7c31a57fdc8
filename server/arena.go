package server

// An arena holds copies of arguments that must outlast the input.
type arena struct {
	text []byte
	args [][]byte
}

func (a *arena) clone(args [][]byte) [][]byte {
	a.args = reserve(a.args, len(args))
	for _, arg := range args {
		a.text = append(reserve(a.text, len(arg)), arg...)
		a.args = append(a.args, a.text[len(a.text)-len(arg):len(a.text):len(a.text)])
	}
	return a.args[len(a.args)-len(args):]
}

// reserve returns s if it has room for n more, or else a new, empty slice that has.
func reserve[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return make([]T, 0, max(n, min(2*cap(s), 4<<10), 64))
}
