package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

const writeBufferSize = 64 << 10

// content writes one output. Color says whether it may use terminal colours.
type content func(w io.Writer, color bool) error

func verbatim(data []byte) content {
	return func(w io.Writer, _ bool) error {
		_, err := w.Write(data)
		return err
	}
}

// writeTo sends content to a file, a device or standardStream. A reader that has gone is no error.
func writeTo(cmd *cobra.Command, path string, write content) error {
	err := deliver(cmd, path, write)
	if err == nil || isClosedPipe(err) {
		return nil
	}
	if path == standardStream {
		path = "standard output"
	}
	// The path in the cause may be that of a temporary file.
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func deliver(cmd *cobra.Command, path string, write content) error {
	if path == standardStream {
		return write.stream(cmd.OutOrStdout())
	}
	existing, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if link, err := os.Readlink(path); err == nil {
			return fmt.Errorf("it is a link to %s, which does not exist", link)
		}
		return replaceFile(path, write)
	case err != nil:
		return err
	case isOpenAs(existing, cmd.OutOrStdout()):
		return write.stream(cmd.OutOrStdout())
	case isOpenAs(existing, cmd.ErrOrStderr()):
		return write.stream(cmd.ErrOrStderr())
	case !existing.Mode().IsRegular():
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write.stream(device), device.Close())
	}
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return replaceFile(path, write)
}

func (write content) stream(w io.Writer) error {
	buffered := bufio.NewWriterSize(w, writeBufferSize)
	color := isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	if err := write(buffered, color); err != nil {
		return err
	}
	return buffered.Flush()
}

// isOpenAs recognises a path such as /dev/stdout, whose file must be added to and not replaced.
func isOpenAs(info fs.FileInfo, stream any) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	open, err := file.Stat()
	return err == nil && os.SameFile(info, open)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
