package importer

import "os"

// A temporary is a file that does not outlast the import. The zero value has no file.
type temporary struct{ *os.File }

func newTemporary() (temporary, error) {
	file, err := os.CreateTemp("", "tiebreak-import-")
	if err != nil {
		return temporary{}, err
	}
	_ = os.Remove(file.Name()) // so that not even a kill leaves it; on Windows, discard does this
	return temporary{file}, nil
}

func (t temporary) discard() {
	if t.File != nil {
		_ = t.Close() // nothing more is read from it
		_ = os.Remove(t.Name())
	}
}
