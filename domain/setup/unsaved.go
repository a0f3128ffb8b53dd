package setup

import (
	"context"
	"maps"
	"sync"
	"time"

	"plughost/domain/plugin"
)

// unsavedRetry is how soon after the disk has room again a kept token is safe from a crash.
const unsavedRetry = time.Second

// unsavedTokens holds renewed tokens that could not be stored. A provider that rotates refresh tokens has
// spent the stored one, and would end the grant if it came again.
type unsavedTokens struct {
	mu    sync.Mutex
	saves map[accountKey]func() error
	retry *time.Timer
}

type accountKey struct {
	entryKey
	key, accountID string
}

func keyOfAccount(scope Scope, key, accountID string) accountKey {
	return accountKey{entryKey{scope.User, scope.Plugin.Installation}, key, accountID}
}

// storeRenewed is replaceTokens, with insist.
func (a *Accounts) storeRenewed(ctx context.Context, scope Scope, key string, read *Account, tokens Tokens) error {
	return a.insist(ctx, scope, key, read.ID, func() error { return a.replaceTokens(ctx, scope, key, read, tokens) })
}

// insist tries a save again after a failure, until it succeeds or the host stops.
func (a *Accounts) insist(ctx context.Context, scope Scope, key, accountID string, save func() error) error {
	err := save()
	if !mayPass(err) {
		return err
	}
	a.log.ErrorContext(ctx, "a renewed sign-in could not be stored, and is kept in memory until it can be", "plugin", scope.Plugin.ID, "key", key, "error", err)
	u := &a.unsaved
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.saves == nil {
		u.saves = map[accountKey]func() error{}
	}
	u.saves[keyOfAccount(scope, key, accountID)] = save
	if u.retry == nil {
		u.retry = time.AfterFunc(unsavedRetry, a.retryUnsaved)
	}
	return err
}

// mayPass is false of success, and of a refusal such as that the plugin is gone.
func mayPass(err error) bool {
	return err != nil && (plugin.DiskFault(err) != nil || plugin.CodeOf(err) == plugin.CodeInternal || plugin.CodeOf(err) == plugin.CodeNotAvailable)
}

// store saves what is kept for the account, if anything is.
func (u *unsavedTokens) store(account accountKey) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.attempt(account)
}

func (u *unsavedTokens) forget(user plugin.UserID) {
	u.mu.Lock()
	defer u.mu.Unlock()
	maps.DeleteFunc(u.saves, func(account accountKey, _ func() error) bool { return account.user == user })
}

// attempt and attemptAll run under u.mu.
func (u *unsavedTokens) attempt(account accountKey) (err error) {
	if save := u.saves[account]; save != nil {
		if err = save(); !mayPass(err) {
			delete(u.saves, account)
		}
	}
	return err
}

func (u *unsavedTokens) attemptAll() (left int) {
	for account := range u.saves {
		_ = u.attempt(account)
	}
	return len(u.saves)
}

func (a *Accounts) retryUnsaved() {
	if a.beginExchange() != nil {
		return // Close makes the last attempt.
	}
	defer a.exchanges.Done()
	u := &a.unsaved
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.attemptAll() > 0 {
		u.retry.Reset(unsavedRetry)
	} else {
		u.retry = nil
	}
}

func (a *Accounts) closeUnsaved() {
	a.unsaved.mu.Lock()
	defer a.unsaved.mu.Unlock()
	if left := a.unsaved.attemptAll(); left > 0 {
		a.log.Error("renewed sign-ins were never stored, so their users may have to sign in again", "count", left)
	}
}
