package main

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// interruption holds back the signals that end a command, so that it can tidy up first.
type interruption chan os.Signal

// holdInterrupts is called before there is anything to tidy, so that no moment is left uncovered.
func holdInterrupts() interruption {
	signals := make(interruption, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	return signals
}

// tidyWith runs tidy before a signal ends the command, or else when the function is called that it returns.
func (signals interruption) tidyWith(tidy func()) (release func()) {
	var handler sync.WaitGroup
	handler.Go(func() {
		if s, interrupted := <-signals; interrupted {
			tidy()
			signal.Reset(s)
			dieOf(s)
		}
	})
	return func() {
		tidy()
		signal.Stop(signals)
		close(signals)
		handler.Wait()
	}
}
