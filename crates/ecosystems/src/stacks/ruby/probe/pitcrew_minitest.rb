# frozen_string_literal: true

# The part of the probe that listens to minitest.
module PitcrewProbe
  # Records the run, and leaves out the tests that are not wanted.
  module MinitestRun
    # Loads the files that follow it. Whatever started this run, that repeats it for a few files.
    LOADER = 'ARGV.shift(ARGV.size).each { |file| require file }; require "minitest/autorun"'

    def run(arguments = [])
      PitcrewProbe.record_call('minitest', ['-e', LOADER, '--']) do |is_recorded|
        next super unless is_recorded

        MinitestReporter.classes = ::Minitest::Runnable.runnables.group_by(&:name)
        ::Minitest::Runnable.runnables.each { |tests| tests.singleton_class.prepend(MinitestSelection) }
        super(arguments - %w[-f --fail-fast]) || PitcrewProbe.keep_going?
      end
    end
  end

  # Names a test as its source does.
  module MinitestSelection
    def runnable_methods
      super.select { |name| PitcrewProbe.wanted?(pitcrew_path(name)) }
    end

    def pitcrew_path(name)
      specs = ancestors.select { |tests| tests.respond_to?(:desc) && tests.desc }
      suites = specs.empty? ? [self.name] : specs.reverse.map { |tests| tests.desc.to_s }
      file, line = instance_method(name).source_location
      # `it 'adds'` defines `test_0001_adds`, and `test 'adds'` defines `test_adds`.
      has_title = file && !PitcrewProbe.source_line(file, line).match?(/\bdef\s/)
      [*suites, has_title ? name.sub(/\Atest_(\d{4}_)?/, '') : name]
    end
  end

  # Records each result that reaches the run's own reporter, which is the first to start.
  module MinitestReporter
    class << self
      attr_accessor :classes, :first
    end

    def start
      MinitestReporter.first ||= self if MinitestReporter.classes
      super
    end

    def record(result)
      pitcrew_record(result) if equal?(MinitestReporter.first)
      super
    end

    private

    def pitcrew_record(result)
      tests = MinitestReporter.classes.fetch(result.klass, []).find { |known| known.method_defined?(result.name) }
      path = tests ? tests.pitcrew_path(result.name) : [result.klass, result.name]
      outcome = { true => 'passed', false => 'failed' }[result.passed?]
      PitcrewProbe.record(result.source_location&.first, path, result.skipped? ? 'skipped' : outcome)
    end
  end

  ::Minitest.singleton_class.prepend(MinitestRun)
  ::Minitest::CompositeReporter.prepend(MinitestReporter)
end
