use insta::assert_snapshot;

use crate::check;

#[test]
fn modules_classes_and_methods() {
    let source = r#"
require "clay"

module Shed
  LIMIT = 1300

  # A kiln.
  # Hot.
  class Kiln < Oven
    include Hot
    attr_reader :heat

    # Lights it.
    def light(fuel,
              hours: 8, &done)
      # A remark.
      spark
    rescue Wet
      dry
    end

    def self.cold = new(0)
    def empty; end

    class << self
      def build
        new
      end
    end

    scope :hot, -> { where(hot: true) }
    before_save do
      check
    end

    private

    def cool
      rest
    end
  end
end
"#;
    assert_snapshot!(check("a.rb", source), @r#"
    require "clay"
    module Shed
     LIMIT = 1300
     # A kiln.
     class Kiln < Oven
      include Hot
      attr_reader :heat
      # Lights it.
      def light(fuel, hours: 8, &done) …L13-18 end
      def self.cold = …L21
      def empty; end
      class << self
       def build …L25-26 end
      end
      scope :hot, -> { …L30 }
      before_save do …L31-32 end
      private
      def cool …L37-38 end
     end
    end
    ---
    Module Shed 3..=41
    Constant Shed::LIMIT 4..=4
    Type Shed::Kiln 8..=40
    Function Kiln::light 13..=19
    Function Kiln::cold 21..=21
    Function Kiln::empty 22..=22
    Function Kiln::build 25..=27
    Function Kiln::cool 37..=39
    "#);
}

#[test]
fn a_heredoc_goes_with_its_method() {
    let source = r"
class Shed::Kiln
  private def manual
    <<~TEXT
      def not_a_method
    TEXT
  end
end
";
    assert_snapshot!(check("a.rb", source), @"
    class Shed::Kiln
     private def manual …L2-5 end
    end
    ---
    Type Shed::Kiln 1..=7
    Function Kiln::manual 2..=6
    ");
}
