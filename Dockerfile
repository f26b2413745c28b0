FROM python:3.12-slim

RUN useradd --create-home --uid 1000 workshop \
    && install -d -o workshop -g workshop /opt/treegrowth /data

COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src

USER 1000
WORKDIR /home/workshop

# CmdStan and the compiled programs are part of the image. Downloads, fits and learners' work go to the volume.
ENV TREEGROWTH_HOME=/data TREEGROWTH_TOOLS=/opt/treegrowth
RUN treegrowth prepare --programs-only
VOLUME /data

EXPOSE 8501
HEALTHCHECK --start-period=20s CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8501/_stcore/health', timeout=5)"]
ENTRYPOINT ["treegrowth"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8501", "--no-browser"]
