package main

import (
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	progressDelay   = 500 * time.Millisecond
	progressRefresh = 100 * time.Millisecond
)

// progress is a bar that appears only once a run has proved long. Failures to draw it are ignored.
type progress struct {
	terminal io.Writer
	showAt   time.Time
	mutex    sync.Mutex
	bar      *progressbar.ProgressBar
}

func newProgress(terminal io.Writer) *progress {
	return &progress{terminal: terminal, showAt: time.Now().Add(progressDelay)}
}

func (p *progress) update(done, total int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.bar == nil {
		if done == total || time.Now().Before(p.showAt) {
			return
		}
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(p.terminal),
			progressbar.OptionSetDescription("reading"),
			progressbar.OptionShowCount(),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionThrottle(progressRefresh),
			progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set(done)
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
