package connect

import (
	"errors"
	"io"
	"time"
)

// shelfSize bounds what URLs with parameters can hold on to, such as one for each tenant.
const shelfSize = 256

// A shelf keeps the databases or stores that were asked for last.
type shelf[T any] map[location]*shelved[T]

type shelved[T any] struct {
	opened T
	asked  time.Time
}

// get opens what is not there. Whoever has what this pushes off can go on using it.
func (s shelf[T]) get(at location, open func(url, dir string) (T, error)) (T, error) {
	if s[at] == nil {
		fresh, err := open(at.url, at.dir)
		if err != nil {
			return fresh, err
		}
		if len(s) == shelfSize {
			_ = s.remove(s.oldest()) // it closes only idle connections
		}
		s[at] = &shelved[T]{opened: fresh}
	}
	s[at].asked = time.Now()
	return s[at].opened, nil
}

func (s shelf[T]) oldest() (oldest location) {
	var asked time.Time
	for at, item := range s {
		if asked.IsZero() || item.asked.Before(asked) {
			oldest, asked = at, item.asked
		}
	}
	return oldest
}

func (s shelf[T]) remove(at location) error {
	closer, ok := any(s[at].opened).(io.Closer)
	if delete(s, at); ok {
		return closer.Close()
	}
	return nil
}

func (s shelf[T]) clear() (err error) {
	for at := range s {
		err = errors.Join(err, s.remove(at))
	}
	return err
}
