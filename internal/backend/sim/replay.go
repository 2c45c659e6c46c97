package sim

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"bulkhead/internal/incident"
	"bulkhead/internal/world"
)

// loop is how much of a recorded log is played again and again after it ends.
const loop = 2 * time.Minute

// laterLog carries a service's log on to now: with its first minutes while the
// service is healthy, and otherwise with its last. It keeps the log's name, or a
// digest would report which of the two holds the errors as if that were a clue.
func (w *World) laterLog(s *world.State, oldest, newest stream) incident.LogStream {
	open := func(ctx context.Context) (io.ReadCloser, error) {
		head, err := wholeLines(w.chunks(ctx, oldest.first, min(oldest.first, oldest.last)))
		if err != nil {
			return nil, err
		}
		tail, err := wholeLines(w.chunks(ctx, max(newest.first, newest.last-1), newest.last))
		if err != nil {
			return nil, err
		}
		return io.NopCloser(replay(s, newest.service, sample(slices.All(head), head, s.Start()), sample(slices.Backward(tail), tail, s.Start()))), nil
	}
	return incident.LogStream{Service: newest.service, Name: newest.name, Open: open}
}

// wholeLines leaves out a last line that is cut off.
func wholeLines(r io.Reader) ([]string, error) {
	text, err := io.ReadAll(r)
	lines := strings.SplitAfter(string(text), "\n")
	return lines[:len(lines)-1], err
}

func replay(s *world.State, service string, head, tail []record) io.Reader {
	if len(head) == 0 || len(tail) == 0 {
		return strings.NewReader("")
	}
	begin, end := head[0].at, tail[len(tail)-1].at
	if s.Start().Sub(end) > 5*loop {
		// The log had fallen silent, and stays so unless the service recovers.
		tail = nil
	}
	calm := s.CalmUntil(service)
	head = slices.DeleteFunc(head, func(r record) bool { return !r.at.Before(calm) })
	from := inventFrom(s, end)
	return &pieceReader{next: func() (text []byte, err error) {
		if !from.Before(s.Now()) {
			return nil, io.EOF
		}
		records := slices.Concat(due(s, service, head, from.Sub(begin), true), due(s, service, tail, from.Sub(end)+loop, false))
		slices.SortStableFunc(records, func(a, b record) int { return a.at.Compare(b.at) })
		for _, r := range records {
			text = append(text, r.before+r.stamp+r.after...)
		}
		from = from.Add(loop)
		return text, nil
	}}
}

// due moves records later, and keeps those that then fall before now and while
// the service is healthy, or while it is not.
func due(s *world.State, service string, records []record, shift time.Duration, healthy bool) (kept []record) {
	for _, r := range records {
		r = r.shifted(shift.Truncate(time.Second) + time.Second)
		if !r.at.After(s.Now()) && (s.Condition(service, r.at) == world.Healthy) == healthy {
			kept = append(kept, r)
		}
	}
	return kept
}
