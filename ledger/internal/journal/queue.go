package journal

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Jobs wait in a work-queue stream, each on a subject of its own, and each queue has one consumer that all its workers
// pull from. The log says which jobs are due, and the stream only who has one. So losing it costs at most work done twice.

// Queue names a line of jobs, in letters and digits. A job that is not renewed within Hold goes to another worker.
type Queue struct {
	Name string
	Hold time.Duration
}

func (s *stream) jobsName() string { return s.name + "_JOBS" }

func (j *Journal) withStream(ctx context.Context, work func(*stream) error) error {
	return j.use(ctx, 0, work, func(*Survey) error {
		return errors.Join(errors.New("the log takes no writes, so no job is handed out"), j.stopped)
	})
}

// Lease makes sure that the queue has the jobs that are due, and takes one that no worker has.
// Their names are letters and digits. job is empty if there is none.
func (j *Journal) Lease(ctx context.Context, q Queue, due []string) (job, lease string, err error) {
	err = j.withStream(ctx, func(s *stream) error {
		return s.retry(ctx, func(ctx context.Context) error {
			consumer, err := s.feed(ctx, q, due)
			if err == nil {
				job, lease, err = pull(ctx, consumer, due)
			}
			return err
		})
	})
	if err != nil {
		return "", "", fmt.Errorf("take a job from the queue: %w", err)
	}
	return job, lease, nil
}

func (s *stream) jobStream(ctx context.Context) (jetstream.Stream, error) {
	jobs, err := s.js.Stream(ctx, s.jobsName())
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return jobs, err
	}
	log, err := s.js.Stream(ctx, s.name)
	if err != nil {
		return nil, err
	}
	config := jetstream.StreamConfig{
		Name: s.jobsName(), Subjects: []string{s.subjects + ".job.>"}, Retention: jetstream.WorkQueuePolicy,
		Replicas: log.CachedInfo().Config.Replicas, Duplicates: 100 * time.Millisecond,
	}
	if s.server != nil { // the log's folder holds the log alone
		config.Storage = jetstream.MemoryStorage
	}
	return s.js.CreateStream(ctx, config)
}

func (s *stream) feed(ctx context.Context, q Queue, due []string) (jetstream.Consumer, error) {
	jobs, err := s.jobStream(ctx)
	if err != nil {
		return nil, err
	}
	prefix := s.subjects + ".job." + q.Name + "."
	info, err := jobs.Info(ctx, jetstream.WithSubjectFilter(prefix+"*"))
	if err != nil {
		return nil, err
	}
	for _, job := range due {
		if info.State.Subjects[prefix+job] > 0 {
			continue
		}
		_, err := s.js.Publish(ctx, prefix+job, nil, jetstream.WithExpectLastSequencePerSubject(0))
		if err != nil && !cameSecond(err) {
			return nil, err
		}
	}
	consumer, err := jobs.Consumer(ctx, q.Name)
	if !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return consumer, err
	}
	return jobs.CreateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: q.Name, FilterSubject: prefix + "*", AckPolicy: jetstream.AckExplicitPolicy, AckWait: q.Hold, MaxAckPending: -1, MemoryStorage: s.server != nil,
	})
}

// pull drops the jobs that are no longer due.
func pull(ctx context.Context, consumer jetstream.Consumer, due []string) (job, lease string, _ error) {
	for {
		batch, err := consumer.FetchNoWait(1)
		if err != nil {
			return "", "", err
		}
		msg := <-batch.Messages()
		if msg == nil {
			return "", "", batch.Error()
		}
		job = msg.Subject()[strings.LastIndexByte(msg.Subject(), '.')+1:]
		if slices.Contains(due, job) {
			return job, msg.Reply(), nil
		}
		if err := msg.DoubleAck(ctx); err != nil {
			return "", "", err
		}
	}
}

// ErrNoLease says that a text is no lease.
var ErrNoLease = errors.New("this is no lease of a job")

// A lease is the subject on which a job is acknowledged. It may start with a domain and an account's hash.
var leasePattern = regexp.MustCompile(`^\$JS\.ACK\.(?:[\w-]+\.\w+\.)?([\w-]+)\.(\w+)(?:\.\d+){5}(?:\.\w+)?$`)

// Renew keeps a job of a queue for its worker. With release, it gives the job back: to be dropped if it is done, or else taken up by another.
func (j *Journal) Renew(ctx context.Context, q Queue, lease string, release bool) error {
	word := "+WPI"
	if release {
		word = "-NAK"
	}
	return j.withStream(ctx, func(s *stream) error {
		if m := leasePattern.FindStringSubmatch(lease); m == nil || m[1] != s.jobsName() || m[2] != q.Name {
			return ErrNoLease
		}
		return errors.Join(s.conn.Publish(lease, []byte(word)), s.conn.FlushTimeout(timeout))
	})
}
