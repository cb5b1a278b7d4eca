# frozen_string_literal: true

# The part of the probe that listens to RSpec.
module PitcrewProbe
  # Records the run and each of its examples.
  module RSpecRunner
    def run(*)
      PitcrewProbe.record_call('rspec', ['--', $PROGRAM_NAME, *ARGV]) do |is_recorded|
        next super unless is_recorded

        @is_probed = true
        code = super
        PitcrewProbe.keep_going? && !::RSpec.world.non_example_failure ? 0 : code
      end
    end

    def run_specs(groups)
      return super unless @is_probed

      ::RSpec.configuration.force(fail_fast: nil)
      # RSpec's own tests run examples inside examples, so only those that exist now are recorded.
      groups.flat_map(&:descendants).flat_map(&:examples).each { |example| example.extend(RSpecExample) }
      super
    end
  end

  # Leaves an example out if it is not wanted, and records how it ended.
  module RSpecExample
    OUTCOMES = { passed: 'passed', failed: 'failed', pending: 'skipped' }.freeze

    def run(*)
      PitcrewProbe.wanted?(pitcrew_path) ? super : true
    end

    private

    def finish(*)
      super.tap do
        PitcrewProbe.record(metadata[:rerun_file_path], pitcrew_path, OUTCOMES[execution_result.status])
      end
    end

    def pitcrew_path
      groups = example_group.parent_groups.reverse.flat_map { |group| group.metadata[:description_args] }
      [*groups, metadata[:description_args].first || pitcrew_code].map { |part| part.to_s.gsub(/:0x\h+/, '') }
    end

    # RSpec makes up the title of `it { … }` from its result, so the start of the block serves as one.
    def pitcrew_code
      first, second = [0, 1].map { |add| PitcrewProbe.source_line(metadata[:file_path], metadata[:line_number] + add) }
      start = first[/(\{|\bdo\b).*/]
      first[/\{.*\}/] || (start ? "#{start.strip} #{second.strip}" : "example #{metadata[:scoped_id][/\d+\z/]}")
    end
  end

  ::RSpec::Core::Runner.prepend(RSpecRunner)
end
