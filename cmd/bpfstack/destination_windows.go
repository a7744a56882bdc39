package main

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// replaceFile leaves path either as it was or with all of the content. renameio does not build here.
func replaceFile(path string, write content) error {
	interrupts := holdInterrupts()
	pending, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	release := interrupts.tidyWith(func() {
		if pending != nil {
			_ = errors.Join(pending.Close(), os.Remove(pending.Name())) // It may have replaced the file already.
		}
	})
	defer release()
	if err != nil {
		return err
	}
	if err := errors.Join(write.stream(pending), pending.Close()); err != nil {
		return err
	}
	return os.Rename(pending.Name(), path)
}

func dieOf(os.Signal) { os.Exit(exitError) }

func isClosedPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}
