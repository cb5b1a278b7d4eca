# frozen_string_literal: true

# Ruby loads this file when it starts. It waits for RSpec or minitest to be defined, and then listens
# to it. It requires no library, since Bundler may want another version of that.
module PitcrewProbe
  FOLDER = File.dirname(__dir__)
  # The probe and Bundler set these variables again in every run.
  SET_AGAIN = /\A(RUBYOPT|RUBYLIB|BUNDLER_.*|BUNDLE_BIN_PATH|GEM_HOME|GEM_PATH|PATH|MANPATH)\z/.freeze
  VARIABLES = ENV.to_h.reject { |name, _| SET_AGAIN.match?(name) }
  START = Dir.pwd
  HOOKS = { 'RSpec::Core::Runner' => 'pitcrew_rspec', 'Minitest::CompositeReporter' => 'pitcrew_minitest' }.freeze

  class << self
    # Records that a runner starts, unless a test has started it. `words` follow Ruby's own options.
    def record_call(runner, words)
      return yield if ENV['PITCREW_IN_RUNNER']

      write_call(runner, words)
      ENV['PITCREW_IN_RUNNER'] = '1'
      Bundler::ORIGINAL_ENV['PITCREW_IN_RUNNER'] = '1' if defined?(Bundler::ORIGINAL_ENV)
      yield true
    end

    def record(file, path, outcome)
      @has_failure ||= outcome == 'failed'
      @results.write(%({"file":#{json(file)},"path":#{json(path)},"outcome":"#{outcome}"}\n))
    end

    # Whether the command is to go on, because the results tell of its failure.
    def keep_going?
      @has_failure && File.exist?("#{FOLDER}/keep-going")
    end

    def wanted?(path)
      @names ||= File.exist?("#{FOLDER}/only-names") ? File.binread("#{FOLDER}/only-names") : ''
      @names.empty? || @names.include?(json(path).b)
    end

    def source_line(file, number)
      @lines ||= Hash.new { |known, name| known[name] = File.file?(name) ? File.readlines(name) : [] }
      @lines[File.expand_path(file, START)][number - 1].to_s.scrub
    end

    private

    def write_call(runner, words)
      call = "#{FOLDER}/call-#{Process.pid}-#{Random.new.rand(1 << 32)}"
      bundler = ENV['BUNDLE_BIN_PATH'] ? %w[bundle exec] : []
      own = $LOAD_PATH.map { |path| File.expand_path(path, START) }.grep(%r{\A#{Regexp.escape(START)}/\w+\z})
      fields = [runner, START, *bundler, 'ruby', *own.map { |path| "-I#{path}" }, *words]
      File.binwrite("#{call}.call", fields.map { |field| "#{field}\0".b }.join)
      File.binwrite("#{call}.env", VARIABLES.map { |pair| "#{pair.map(&:b).join('=')}\0" }.join)
      @results = File.open("#{call}.jsonl", 'ab').tap { |file| file.sync = true }
    end

    def json(value)
      return "[#{value.map { |item| json(item) }.join(',')}]" if value.is_a?(Array)
      return 'null' if value.nil?

      text = value.to_s.dup.force_encoding('UTF-8').scrub
      escapes = { '"' => '\"', '\\' => '\\\\', "\n" => '\n', "\r" => '\r', "\t" => '\t', "\b" => '\b', "\f" => '\f' }
      %("#{text.gsub(/["\\\x00-\x1f]/) { |sign| escapes[sign] || format('\u%04x', sign.ord) }}")
    end
  end

  unless ENV['PITCREW_IN_RUNNER']
    name_of = Module.instance_method(:name)
    waiting = HOOKS.dup
    TracePoint.new(:end) do |point|
      hook = waiting.delete(name_of.bind(point.self).call)
      load "#{__dir__}/#{hook}.rb" if hook
    end.enable
  end
end
