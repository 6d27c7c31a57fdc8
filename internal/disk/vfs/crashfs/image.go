package crashfs

import (
	"os"
	"path/filepath"
)

// An Image is the content of each file of a directory, by name.
type Image map[string][]byte

// ReadImage returns a directory as it is now, which is what a kill would leave.
func ReadImage(dir string) (Image, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	image := Image{}
	for _, entry := range entries {
		if entry.Name() == "LOCK" { // on Windows; it goes with the process
			continue
		}
		image[entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
	}
	return image, nil
}

// Place makes dir hold the image's files and no others.
func (image Image) Place(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	for name, content := range image {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
