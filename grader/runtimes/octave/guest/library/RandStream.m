classdef RandStream < handle
  % Enough to seed the global stream, and to draw from a stream: all of them are that one.
  properties
    Seed = NaN;
  end

  methods
    function stream = RandStream(~, varargin)
      seed = varargin(find(strcmpi(varargin, 'Seed')) + 1);
      if ~isempty(seed) && isnumeric(seed{1})
        stream.Seed = seed{1};
      end
    end

    function reset(stream, varargin), bm_reseed([varargin, {stream.Seed}]{1}); end
    function x = rand(~, varargin), x = rand(varargin{:}); end
    function x = randn(~, varargin), x = randn(varargin{:}); end
    function x = randi(~, varargin), x = randi(varargin{:}); end
    function x = randperm(~, varargin), x = randperm(varargin{:}); end
  end

  methods (Static)
    function stream = create(varargin), stream = RandStream(varargin{:}); end
    function stream = getGlobalStream(), stream = RandStream('mt19937ar'); end
    function setGlobalStream(stream), reset(stream); end
  end
end
