package sqlite

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"github.com/pipelark/pipelark/internal/record"
)

// locks are the files by which a process shows that it lives. The system drops them however it dies.
type locks struct {
	dir string

	mu             sync.Mutex
	owner          string // empty until this process starts a run of its own
	owning, served *flock.Flock
}

func (l *locks) file(name string) *flock.Flock {
	return flock.New(filepath.Join(l.dir, filepath.Base(name)+".lock"))
}

// Own implements [sqljournal.Backend].
func (l *locks) Own(context.Context) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.owner == "" {
		owner := rand.Text()
		lock := l.file("owner-" + owner)
		if err := lock.Lock(); err != nil {
			return "", err
		}
		l.owner, l.owning = owner, lock
	}
	return l.owner, nil
}

// Gone implements [sqljournal.Backend].
func (l *locks) Gone(_ context.Context, owners []string) (gone []string, err error) {
	for _, owner := range owners {
		lock := l.file("owner-" + owner)
		free, err := lock.TryRLock()
		if err != nil {
			return nil, err
		}
		if free {
			_ = remove(lock) // another reader may have tidied up first
			gone = append(gone, owner)
		}
	}
	return gone, nil
}

func remove(lock *flock.Flock) error { return errors.Join(lock.Unlock(), os.Remove(lock.Path())) }

func (l *locks) claim(shared bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.served == nil {
		l.served = l.file("server")
	}
	try := l.served.TryLock
	if shared {
		try = l.served.TryRLock
	}
	if got, err := try(); got || err != nil {
		return err
	}
	return fmt.Errorf("%w; stop it, or choose another folder with --state", record.ErrClaimed)
}

func (l *locks) release() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.owning != nil {
		err = remove(l.owning)
	}
	if l.served != nil {
		err = errors.Join(err, l.served.Unlock())
	}
	l.owning, l.served = nil, nil
	return err
}
