// Package exporters renders the model.
package exporters
