package incident

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// ErrNotFound is wrapped by the error for a name that matches nothing.
var ErrNotFound = errors.New("unknown")

// ErrAmbiguous is wrapped by the error for a name that matches several things.
var ErrAmbiguous = errors.New("ambiguous")

// An Inventory is every service of a system.
type Inventory []Service

// Get returns the service with exactly this full name.
func (inv Inventory) Get(name string) (Service, bool) {
	i := slices.IndexFunc(inv, func(s Service) bool { return s.Name == name })
	if i < 0 {
		return Service{}, false
	}
	return inv[i], true
}

// Find returns the service that a person or a model means by name.
func (inv Inventory) Find(name string) (Service, error) {
	return Find("service", name, inv, func(s Service) string { return s.Name })
}

// Dependencies returns what a service declares that it needs, at any depth,
// nearest first.
func (inv Inventory) Dependencies(name string) []string {
	needs := make(map[string][]string, len(inv))
	for _, s := range inv {
		needs[s.Name] = s.DependsOn
	}
	seen := map[string]bool{name: true}
	found := []string{name}
	for i := 0; i < len(found); i++ {
		for _, dep := range needs[found[i]] {
			if !seen[dep] {
				seen[dep] = true
				found = append(found, dep)
			}
		}
	}
	return found[1:]
}

// FindIncident returns the incident that a person or a model means by id.
func FindIncident(incidents []Incident, id string) (Incident, error) {
	return Find("incident", id, incidents, func(i Incident) string { return i.ID })
}

// An IncidentIndex is an IncidentSource that can fetch some of its incidents
// without listing them all.
type IncidentIndex interface {
	Indexed(ctx context.Context, id string) (inc Incident, found bool, err error)
}

// Lookup is FindIncident on a source, and lists it only where it has to.
func Lookup(ctx context.Context, source IncidentSource, id string) (Incident, error) {
	if index, ok := source.(IncidentIndex); ok {
		if inc, found, err := index.Indexed(ctx, id); found || err != nil {
			return inc, err
		}
	}
	incidents, readErr := source.Incidents(ctx)
	inc, err := FindIncident(incidents, id)
	if err != nil && readErr != nil {
		return inc, errors.Join(err, fmt.Errorf("list incidents: %w", readErr))
	}
	if len(incidents) == 0 {
		return inc, fmt.Errorf("%w; `coordinator investigate --service NAME` opens one", err)
	}
	return inc, err
}

// FindChange returns the change that a person or a model means by id.
func FindChange(changes []Change, id string) (Change, error) {
	return Find("change", id, changes, func(c Change) string { return c.ID })
}

// Find returns the one item with a name: exactly, else in any letter case, else
// by the part after a slash. Its error lists the candidates or the nearest names.
func Find[T any](noun, name string, items []T, nameOf func(T) string) (T, error) {
	var none T
	name = strings.TrimSpace(name)
	for _, matches := range []func(string) bool{
		func(n string) bool { return n == name },
		func(n string) bool { return strings.EqualFold(n, name) },
		func(n string) bool { return strings.HasSuffix(strings.ToLower(n), "/"+strings.ToLower(name)) },
	} {
		var found []T
		for _, item := range items {
			if matches(nameOf(item)) {
				found = append(found, item)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return none, fmt.Errorf("%s %q is %w; use one of: %s", noun, name, ErrAmbiguous, nearest(name, found, nameOf, 10))
		}
	}
	if len(items) == 0 {
		return none, fmt.Errorf("%w %s %.80q; there are none", ErrNotFound, noun, name)
	}
	return none, fmt.Errorf("%w %s %.80q; nearest: %s", ErrNotFound, noun, name, nearest(name, items, nameOf, 3))
}

func nearest[T any](name string, items []T, nameOf func(T) string, limit int) string {
	// Edit distance is quadratic, and the name may be a model's whole reply.
	name = strings.ToLower(fmt.Sprintf("%.80s", name))
	distance := make(map[string]int, len(items))
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = nameOf(item)
		if lower := strings.ToLower(names[i]); !strings.Contains(lower, name) {
			distance[names[i]] = levenshtein.ComputeDistance(name, lower)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return strings.Join(names[:min(limit, len(names))], ", ")
}
