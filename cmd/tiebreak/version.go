package main

import (
	"fmt"
	"runtime"

	"github.com/tiebreakdb/tiebreak/internal/version"
)

type versionCommand struct{}

func (versionCommand) Help() string {
	return `Example:

	tiebreak version`
}

func (versionCommand) Run() error {
	_, err := fmt.Printf("tiebreak %s %s %s/%s\n", version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
